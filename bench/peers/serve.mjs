import { answerOf, taskOf } from '../rig/workload.mjs';

const [url, mode, folder] = process.argv.slice(2);

export const given = { url, streams: mode === 'streamed', folder };

// A peer that went to the network would spoil its figure, and the benchmark has no business there.
const { fetch } = globalThis;
globalThis.fetch = (input, init) => {
  const address = input.url ?? input.href ?? input;
  if (address.startsWith(url)) return fetch(input, init);
  console.error(`A peer asked for ${address}.`);
  process.exit(1);
};

/** Works each list of jobs that the benchmark sends, all at once. `run` gives a task's answer. */
export function serve(run) {
  const check = async (job) => {
    const answer = await run(taskOf(job), job);
    if (answer !== answerOf(job)) throw new Error(`the answer was ${JSON.stringify(answer)}`);
  };
  process.on('message', (jobs) => void Promise.all(jobs.map(check)).then(() => process.send('done')));
  process.on('disconnect', () => process.exit());
  process.send('ready');
}
