import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { skipSyncing } from '../support/redis.ts';

/** A real hub of the built `product`, which may be a mutant. */
export async function startHubOf(product, place, model) {
  const parts = ['runtime/hub', 'runtime/setup', 'operations/approvals', 'operations/trace'];
  const modules = await Promise.all(
    [...parts, '../src/journal/approval', '../src/journal/fold'].map(
      (part) => import(join(product, `dist/app/${part}.js`)),
    ),
  );
  const { startHub, loadSetup, answerApproval, traceRun, approvalOf, fold } = Object.assign({}, ...modules);
  const hurry = new AbortController();
  const setup = await loadSetup(place, { standIns: { obedient: model } });
  setup.settings.http.port = 0;
  const hub = await startHub(setup, hurry.signal);
  onTestFinished(() => {
    hurry.abort();
    return hub.stop();
  });
  const { admissions, history, redis } = hub.fleet;
  await skipSyncing(redis);

  const admit = async (agent, { route = 'scheduled', task = 'Do your work.', data }) =>
    (await admissions.admit({ admitted: { agent, route, task, data } })).runId;

  async function post(agent, body) {
    const headers = { Authorization: `Bearer ${setup.settings.webhooks[agent].secret}` };
    const response = await fetch(`${hub.url}/hooks/${agent}`, { method: 'POST', headers, body });
    return (await response.json()).runId;
  }

  /** Follows a run to its end, with the owner at hand. Gives the trace, and the approvals that were asked for. */
  async function attend(runId, approves = () => false) {
    const asked = [];
    let answered = Promise.resolve();
    await history.follow(runId, new AbortController().signal, (journal) => {
      const approval = journal.at(-1).type === 'asked' && approvalOf(fold(runId, journal));
      if (!approval || asked.some(({ id }) => id === approval.id)) return;
      const decision = approves(approval, asked.length) ? 'approved' : 'denied';
      asked.push(approval);
      answered = answered.then(() => answerApproval(hub.fleet, approval.id, { decision, by: 'test' }));
    });
    await answered;
    return { ...(await traceRun(history, runId)), asked };
  }
  const run = async (agent, { approves, ...task }) => attend(await admit(agent, task), approves);
  return { fleet: hub.fleet, url: hub.url, redis, admit, post, attend, run };
}
