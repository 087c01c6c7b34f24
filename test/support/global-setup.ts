import { obtainServer } from '../../src/store/private-redis/binary.ts';
import { BUBBLEWRAP } from './bubblewrap.ts';
import { CHROMIUM } from './chromium.ts';
import { obtain } from './debian.ts';
import { DOVECOT } from './dovecot.ts';
import { RADICALE } from './radicale.ts';
import { SYSTEMD } from './systemd.ts';

/** Gets a Redis as the product would, and the other real servers, once, so that the tests do not race to fetch them. */
export default async function setup() {
  await Promise.all([
    obtainServer(process.env, console.error),
    ...[BUBBLEWRAP, CHROMIUM, DOVECOT, RADICALE, SYSTEMD].map((program) => obtain(program, console.error)),
  ]);
}
