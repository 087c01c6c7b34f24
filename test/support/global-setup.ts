import { obtainServer } from '../../src/store/private-redis/binary.ts';
import { obtainBubblewrap } from './bubblewrap.ts';

/** Gets a Redis as the product would, and a bubblewrap, once, so that the tests do not race to fetch them. */
export default async function setup() {
  await obtainServer(process.env, console.error);
  await obtainBubblewrap(console.error);
}
