import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Linux hands out ports from 32,768 up, so no `listen(0)` and no outgoing connection takes one of these. */
const [FIRST, END] = [20_000, 32_768];

/** A server at that address, or nothing if another has it. */
async function occupy(...address) {
  const server = createServer().listen(...address);
  try {
    await once(server, 'listening');
    return server.unref();
  } catch (error) {
    if (error.code !== 'EADDRINUSE') throw error;
  }
}

/**
 * A loopback port on which nothing listens, and which no other test is given. The claim on it is an abstract socket,
 * which all processes see and which ends with this one.
 */
export async function freePort() {
  for (;;) {
    const port = randomInt(FIRST, END);
    const probe = (await occupy(`\0arnes-test-port-${port}`)) && (await occupy(port, '127.0.0.1'));
    if (!probe) continue;
    await once(probe.ref().close(), 'close');
    return port;
  }
}
