import { fork } from 'node:child_process';
import { once } from 'node:events';

/** The environment of every contender: none of the caller's keys, flags or tracing. */
export const ENV = { PATH: process.env.PATH, HOME: process.env.HOME };

/** Starts a script that sends one message once it is ready, and then answers each message with another. */
export async function startChild(url, { args = [], execArgv = [] } = {}) {
  const child = fork(url, args, { execArgv, env: ENV });
  const exited = once(child, 'exit');
  const next = () =>
    Promise.race([
      once(child, 'message').then(([message]) => message),
      exited.then(([code]) => Promise.reject(new Error(`${url.pathname} exited with ${code}`))),
    ]);
  return {
    pid: child.pid,
    greeting: await next(),
    ask: (message) => {
      child.send(message);
      return next();
    },
    stop: async () => {
      child.kill();
      await exited;
    },
  };
}

export async function startModel() {
  const { greeting: url, ask, stop } = await startChild(new URL('model-server.mjs', import.meta.url));
  /** What the server saw while `work` ran. It answers no request until `gather` of them are waiting. */
  const watch = async (work, gather) => {
    await ask({ gather });
    await work();
    const seen = await ask({});
    if (seen.refused.length > 0) throw new Error(`the model server refused a history: ${seen.refused[0]}`);
    return seen;
  };
  return { url, watch, stop };
}
