import { expect, test } from 'vitest';
import { httpFetch } from '../../src/system/http-fetch.ts';
import { serving } from '../support/serving.ts';

const EVENTS = { 'content-type': 'text/event-stream' };

test('a server that switches protocols is an error, and not an endless wait', async () => {
  const url = await serving(({ socket }) =>
    socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n'),
  );
  await expect(httpFetch(url)).rejects.toThrow('closed with no answer');
});

test('a stream that its reader gives up frees its connection, though the server is silent', async () => {
  let isClosed = false;
  const url = await serving((response) => {
    response.on('close', () => (isClosed = true));
    response.writeHead(200, EVENTS).flushHeaders();
  });
  await (await httpFetch(url)).body.cancel();
  await expect.poll(() => isClosed).toBe(true);
});

test("an error's body comes as the server sent it", async () => {
  const url = await serving((response) => response.writeHead(400).end('{"message":"no"}'));
  expect(await (await httpFetch(url)).text()).toBe('{"message":"no"}');
});

test.each([{}, EVENTS])('a reply of more than 64 MiB is refused (%j)', async (headers) => {
  const mebibyte = Buffer.alloc(2 ** 20);
  const url = await serving((response) => {
    response.writeHead(200, headers);
    for (let sent = 0; sent <= 64; sent++) response.write(mebibyte);
    response.end();
  });
  await expect(httpFetch(url).then(({ body }) => body.pipeTo(new WritableStream()))).rejects.toThrow(
    'over the limit of 64 MiB',
  );
});
