import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A link to a port on loopback, which can be broken as a network breaks. */
export async function startRelay(target) {
  const sockets = new Set();
  let state = 'open';
  const join = (from, to) => {
    sockets.add(from.setNoDelay());
    from.on('data', (bytes) => to.write(bytes)).on('end', () => to.end());
    from.on('error', () => {});
    from.on('close', () => {
      sockets.delete(from);
      if (state === 'open') to.end();
      else orphans.push(to);
    });
    if (state === 'silent') from.pause();
  };
  const orphans = [];
  const server = createServer((client) => {
    if (state === 'refusing') return client.resetAndDestroy();
    const upstream = connect(target, '127.0.0.1');
    join(client, upstream);
    join(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const reset = () => {
    state = 'refusing';
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: server.address().port,
    /** Nothing passes, and neither end is told. What is sent meanwhile arrives when it heals. */
    swallow() {
      state = 'silent';
      for (const socket of sockets) socket.pause();
    },
    /** Both ends lose their connections, and new ones are refused. */
    reset,
    heal() {
      state = 'open';
      for (const socket of sockets) socket.resume();
      for (const socket of orphans.splice(0)) socket.end();
    },
    /** New connections pass, and the old ones stay silent for ever, as behind a router that has restarted. */
    forget() {
      state = 'open';
    },
    close() {
      reset();
      server.close();
    },
  };
}
