import { answerOf, taskOf } from '../rig/workload.mjs';

const [url, mode, folder] = process.argv.slice(2);

export const given = { url, streams: mode === 'streamed', folder };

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
