import { LEDGER_TOOLS } from '../support/fleet.ts';

export const signal = new AbortController().signal;

/** Beside the ledger's tools. These write to the ledger too, as does the `assess` of one. */
export const TOOLS = {
  'tools/ledger.mjs': LEDGER_TOOLS,
  'tools/more.mjs': `
    import { appendFileSync } from 'node:fs';
    const note = (line) => appendFileSync(new URL('../ledger', import.meta.url), line + '\\n');
    const tool = (name, more, run) => ({
      name, description: 'Does ' + name, risk: 'green', timeout: '1m', input: { type: 'object' }, ...more,
      run: (args) => (note(name), run(args)),
    });
    let ticks = 0;
    export default [
      tool('weather', {
        description: 'Tells the weather in a city.', trusted: true, publishable: true,
        input: { type: 'object', properties: { city: { type: 'string' }, days: { type: 'number', default: 1 } } },
      }, ({ city }) => 'Sunny in ' + city),
      tool('tick', {}, () => 'tick ' + ++ticks),
      tool('slow', { timeout: '20ms' }, () => new Promise((done) => setTimeout(done, 40, 'late'))),
      tool('broken', {}, () => { throw new Error('the disk is full'); }),
      tool('mail', { risk: 'yellow', assess: ({ to }) => (note('assess'), { risk: to === 'me' ? 'yellow' : 'red' }) }, () => 'sent'),
    ];`,
};

/** All that the real fleet holds in Redis, but the news, in which a hub also notes that its services are up. */
export async function contentsOf(redis) {
  const names = (await redis.keys('arnes:*')).filter((name) => !/:(news|told)$/.test(name));
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, (await redis.dumpBuffer(name))?.toString('base64')])),
  );
}
