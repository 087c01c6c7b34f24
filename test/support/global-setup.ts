import { obtainServer } from '../../src/store/private-redis/binary.ts';

/** Gets a Redis as the product would, once, so that the tests do not race to fetch it. */
export default async function setup() {
  await obtainServer(process.env, console.error);
}
