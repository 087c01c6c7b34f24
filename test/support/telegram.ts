/** A fake of the Bot API, with the people in it. It refuses what the real one refuses, in its words. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';

export const TOKEN = '7000001:AAH-model-written-token-for-the-tests';
export const [OWNER, STRANGER, GROUP] = [5550002, 5550666, -1001234567890];
export const TOPIC = 7;

const BOT = { id: 7000001, is_bot: true, first_name: 'Arnés', username: 'arnes_test_bot' };

export class Refusal extends Error {
  constructor(code, description, parameters) {
    super(description);
    this.body = { ok: false, error_code: code, description, parameters };
  }
}

function need(isSo, otherwise) {
  if (!isSo) throw new Refusal(400, `Bad Request: ${otherwise}`);
}

const chatOf = (id) => (id > 0 ? { id, type: 'private' } : { id, type: 'supergroup', is_forum: true });

function checkText({ text = '', entities = [], parse_mode }) {
  need(text.trim() !== '', 'message text is empty');
  need(text.length <= 4096, 'message is too long');
  need(text.isWellFormed(), 'strings must be encoded in UTF-8');
  need(parse_mode === undefined, "can't parse entities");
  for (const { offset, length } of entities) {
    need(offset >= 0 && length > 0 && offset + length <= text.length, 'ENTITY_BOUNDS_INVALID');
    need(text.slice(offset, offset + length).isWellFormed(), 'entity begins in a middle of a UTF-16 symbol');
  }
}

function checkButtons(markup) {
  for (const { text, callback_data: data } of markup?.inline_keyboard.flat() ?? [])
    need(text && data && Buffer.byteLength(data) <= 64, 'BUTTON_DATA_INVALID');
}

async function paramsOf(request) {
  const [body, type = ''] = [await buffer(request), request.headers['content-type']];
  if (!type.startsWith('multipart/')) return body.length > 0 ? JSON.parse(body.toString()) : {};
  // Telegram reads names without their quotes, and Node does not.
  const quoted = body
    .toString('latin1')
    .replace(/content-disposition:form-data;name="(\w+)"(?:;filename=([^\r]+))?/g, (_, name, file) =>
      [`content-disposition: form-data; name="${name}"`, file && `filename="${file}"`]
        .filter(Boolean)
        .join('; '),
    );
  const form = await new Response(Buffer.from(quoted, 'latin1'), {
    headers: { 'content-type': type },
  }).formData();
  const { document, ...rest } = Object.fromEntries(
    [...form].filter(([, value]) => typeof value === 'string'),
  );
  const file = form.get(document.replace('attach://', ''));
  return {
    ...Object.fromEntries(Object.entries(rest).map(([name, value]) => [name, JSON.parse(value)])),
    document: { name: file.name, bytes: Buffer.from(await file.arrayBuffer()) },
  };
}

/**
 * `sent` holds the bot's messages, and `calls` all its requests. `before(method, params)` may throw a `Refusal`. A
 * request that the real API would refuse fails the test. `now` is the clock of the rate limits, and `clock` dates messages.
 */
export async function startTelegram({
  before = async () => {},
  now = () => performance.now(),
  clock = Date.now,
} = {}) {
  const [sent, calls, violations, files, lastSent] = [[], [], [], new Map(), new Map()];
  let [updates, nextUpdate, nextMessage, wake, heardUpTo] = [[], 100, 1, () => {}, 0];

  function post({ chat_id: id, message_thread_id: topic, ...rest }) {
    need([OWNER, GROUP].includes(id), 'chat not found');
    need(topic === undefined || (id === GROUP && topic === TOPIC), 'message thread not found');
    checkButtons(rest.reply_markup);
    const gap = id < 0 ? 3 : 1;
    if (now() - lastSent.get(id) < gap * 1000 - 5)
      throw new Refusal(429, `Too Many Requests: retry after ${gap}`, { retry_after: gap });
    lastSent.set(id, now());
    const place = { chat: chatOf(id), message_thread_id: topic, is_topic_message: topic && true };
    sent.push({ message_id: nextMessage++, from: BOT, at: now(), ...place, ...rest });
    return { message_id: nextMessage - 1 };
  }

  const METHODS = {
    async getUpdates({ offset = 0, timeout = 0 }, response) {
      updates = updates.filter(({ update_id: id }) => id >= offset);
      wake('another poll');
      if (updates.length === 0 && timeout > 0) {
        const why = await new Promise((resolve) => {
          wake = resolve;
          setTimeout(resolve, timeout * 1000).unref();
          response.once('close', resolve);
        });
        if (why === 'another poll')
          throw new Refusal(409, 'Conflict: terminated by other getUpdates request');
      }
      return updates.slice(0, 100);
    },
    sendMessage(params) {
      checkText(params);
      return post(params);
    },
    sendDocument(params) {
      need(params.document.bytes.length > 0, 'file must be non-empty');
      if (params.document.bytes.length > 50e6) throw new Refusal(413, 'Request Entity Too Large');
      return post(params);
    },
    editMessageReplyMarkup({ chat_id: chat, message_id: id, reply_markup: markup }) {
      const message = sent.find((one) => one.message_id === id && one.chat.id === chat);
      need(message, 'message to edit not found');
      checkButtons(markup);
      message.reply_markup = markup;
      return true;
    },
    answerCallbackQuery({ text = '' }) {
      need(text.length <= 200, 'MESSAGE_TOO_LONG');
      return true;
    },
    getFile({ file_id: id }) {
      need(files.has(id), 'invalid file_id');
      return { file_id: id, file_path: `documents/${id}` };
    },
    setMyCommands({ commands }) {
      for (const { command, description } of commands)
        need(/^[a-z\d_]{1,32}$/.test(command) && description.length <= 256, 'BOT_COMMAND_INVALID');
      return true;
    },
    sendChatAction: () => true,
    getMe: () => BOT,
    getWebhookInfo: () => ({ url: '', has_custom_certificate: false, pending_update_count: updates.length }),
    getChat({ chat_id: id }) {
      need([OWNER, GROUP].includes(id), 'chat not found');
      return chatOf(id);
    },
  };

  async function answer(request, response) {
    const [, file, token, method] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(request.url);
    if (token !== TOKEN) throw new Refusal(401, 'Unauthorized');
    if (file) return response.end(files.get(method.replace('documents/', '')));
    const params = await paramsOf(request);
    calls.push({ method, params, at: now() });
    await before(method, params);
    try {
      return response.end(JSON.stringify({ ok: true, result: await METHODS[method](params, response) }));
    } catch (error) {
      if (!['getUpdates', 'getChat'].includes(method)) violations.push(`${method}: ${error.message}`);
      throw error;
    }
  }
  const server = createServer((request, response) => {
    answer(request, response).catch(({ body }) =>
      response.writeHead(body?.error_code ?? 500).end(JSON.stringify(body)),
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(violations).toEqual([]);
  });

  function happen(...all) {
    updates.push(...all.map((update) => ({ update_id: nextUpdate++, ...update })));
    wake();
    return updates.at(-1);
  }
  const messageOf = (text, { from = OWNER, chat = from, topic, replyTo, ...more } = {}) => ({
    message_id: nextMessage++,
    date: Math.floor(clock() / 1000),
    from: { id: from, is_bot: false },
    chat: chatOf(chat),
    ...(topic && { message_thread_id: topic, is_topic_message: true }),
    reply_to_message: replyTo,
    text,
    ...more,
  });

  return {
    settings: { token: TOKEN, owner: OWNER, apiRoot: `http://127.0.0.1:${server.address().port}` },
    sent,
    calls,
    write: (text, options) => happen({ message: messageOf(text, options) }),
    sendFile(name, bytes, options) {
      const id = `file-${files.size}`;
      files.set(id, bytes);
      const document = { file_id: id, file_name: name, file_size: bytes.length, ...options?.document };
      return happen({ message: messageOf(undefined, { ...options, document }) });
    },
    /** Presses the button whose words match, as it was when the message arrived. */
    press(message, words, from = OWNER) {
      const { callback_data: data } = message.reply_markup.inline_keyboard
        .flat()
        .find(({ text }) => words.test(text));
      return happen({ callback_query: { id: `query-${nextUpdate}`, from: { id: from }, message, data } });
    },
    /** Brings an update again, as Telegram does if its acknowledgement is lost. */
    repeat(update) {
      updates.unshift(update);
      wake();
    },
    /** After an idle week, the ids of updates begin anywhere. */
    renumber(first) {
      nextUpdate = first;
    },
    /** Resolves once the bot has acknowledged all that has happened. */
    allFetched: () => expect.poll(() => updates).toEqual([]),
    /** The bot's next message that this has not given yet. */
    async next() {
      await expect.poll(() => sent.length).toBeGreaterThan(heardUpTo);
      return structuredClone(sent[heardUpTo++]);
    },
  };
}
