import { expect, test } from 'vitest';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { routesOf } from './routes.ts';

test('Bull Board shows the queues, links to nothing outside, and changes nothing', async () => {
  const home = makeHome({
    '.env': 'KEY=a-well-kept-secret',
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [wipe]\nschedule: every 1h'),
  });
  const { hub, request, begin, askedBy, pending } = await startFleet(home, {
    script: [calls(['wipe', {}]), 'Done.'],
  });
  const runId = await begin('a');
  const approval = await askedBy(runId);
  await hub.fleet.queue.bull.add(
    'later',
    { agent: 'a', task: 'a-well-kept-secret' },
    { jobId: 'a-well-kept-secret', delay: 3_600_000 },
  );

  for (const path of ['/queues', '/queues/', '/queues/queue/runs']) {
    const response = await request(path);
    const page = await response.text();
    expect(response.headers.get('Content-Security-Policy')).toContain("script-src 'self';");
    expect(page).not.toMatch(/https?:/);
    expect((await request(`/queues/${/src="(static[^"]+)"/.exec(page)[1]}`, { method: 'HEAD' })).status).toBe(
      200,
    );
  }

  const shown = async () => {
    const { queues } = await (await request('/queues/api/queues?activeQueue=runs&status=delayed')).json();
    return queues.map(({ name, isPaused, counts, jobs }) => ({
      name,
      isPaused,
      delayed: counts.delayed,
      jobs,
    }));
  };
  await expect.poll(shown).toMatchObject([
    { name: 'runs', delayed: 2 },
    { name: 'schedules', delayed: 1 },
  ]);
  const before = await shown();
  expect(before[0].jobs.map(({ data }) => data)).toContainEqual({ agent: 'a', task: '[secret]' });
  expect(JSON.stringify(before)).not.toContain('well-kept');

  const routes = await routesOf(hub, { queueName: 'runs', jobId: `run-${runId}`, queueStatus: 'delayed' });
  const changing = routes.filter(([method, path]) => path.startsWith('/queues/api') && method !== 'GET');
  expect(changing).toContainEqual(['PUT', `/queues/api/queues/runs/run-${runId}/promote`]);
  for (const [method, path] of changing) {
    const body = JSON.stringify({ name: 'a', data: { agent: 'a', task: 'Go.' }, options: {} });
    expect((await request(path, { method, body })).status, `${method} ${path}`).toBe(405);
  }
  expect([await shown(), await pending(), home.lines('ledger')]).toEqual([before, [approval], []]);
});
