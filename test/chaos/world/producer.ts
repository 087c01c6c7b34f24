import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { until } from '../waiting.ts';

const POLL_MS = 50;

const replyTo = ({ id }) => `chaos:${id}`;

/** Another program, which gives tasks through the inbox. It never pops an answer, so a kill cannot make it lose one. */
export class Producer {
  /** Each is `{ id, agent, accepted, answer, answeredAt }`. */
  tasks = [];
  #fed = [];
  #closed = false;

  constructor(socket) {
    // A command is never sent again, so each task enters the inbox at most once and is owed at most one answer.
    this.redis = new Redis(socket, { maxRetriesPerRequest: 0, retryStrategy: () => POLL_MS }).on(
      'error',
      () => {},
    );
    onTestFinished(() => this.close());
    void this.#poll();
  }

  /** A task is accepted once Redis has acknowledged it. One whose acknowledgement was lost may run or not. */
  async submit(agent) {
    const task = { id: `${agent}#${this.tasks.length + 1}`, agent, accepted: false };
    this.tasks.push(task);
    const fields = { agent, task: `Do task [${task.id}].`, id: task.id, replyTo: replyTo(task) };
    task.accepted = await this.redis
      .xadd('arnes:inbox', '*', ...Object.entries(fields).flat())
      .then(Boolean, () => false);
    return task;
  }

  /** Gives each of these agents a new task whenever it has none. So the load follows the machine's speed. */
  feed(agents) {
    this.#fed = agents;
  }

  unanswered() {
    return this.tasks.filter(({ accepted, answer }) => accepted && !answer);
  }

  /** Each task with all that was ever pushed on its list. */
  async withAnswers() {
    const lists = await until('the answers were read', () => this.#read(this.tasks));
    return this.tasks.map((task, index) => ({ ...task, answers: lists[index] }));
  }

  close() {
    this.#closed = true;
    this.redis.disconnect();
  }

  async #poll() {
    for (; !this.#closed; await sleep(POLL_MS)) {
      const waiting = this.unanswered();
      const lists = await this.#read(waiting);
      if (!lists || this.redis.status !== 'ready') continue;
      for (const [index, [answer]] of lists.entries())
        if (answer) Object.assign(waiting[index], { answer, answeredAt: performance.now() });
      const idle = this.#fed.filter((agent) => !waiting.some((task) => task.agent === agent));
      await Promise.all(idle.map((agent) => this.submit(agent)));
    }
  }

  /** Undefined while Redis is away. */
  #read(tasks) {
    return Promise.all(tasks.map((task) => this.redis.lrange(replyTo(task), 0, -1))).then(
      (lists) => lists.map((list) => list.map((answer) => JSON.parse(answer))),
      () => undefined,
    );
  }
}
