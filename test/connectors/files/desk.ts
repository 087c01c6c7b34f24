import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadSetup } from '../../../app/runtime/setup.ts';
import { filesConnector } from '../../../src/connectors/files/files.ts';
import { shellConnector } from '../../../src/connectors/shell/shell.ts';
import { Forbidden } from '../../../src/tools/caller.ts';
import { bubblewrapEnv } from '../../support/bubblewrap.ts';
import { agentFile, makeHome, placeOf, scratchFolder } from '../../support/home.ts';

export const SECRET = 'a-secret-of-the-home';
export const BOTH = ['untrusted', 'private'];

/**
 * A scratch disk with a home at `owner/home`, whose agent `ana` calls the tools directly. In the front matter, the
 * settings and the arguments, `@` stands for the disk.
 */
export async function desk(frontMatter = '', files = {}, { settings = '', env = {} } = {}) {
  const disk = makeHome(files, scratchFolder());
  const placed = (text) => text.replaceAll('@', disk.root);
  const home = makeHome(
    {
      'arnes.yaml': `models: { m: { api: openai, baseUrl: "http://127.0.0.1:1", model: m, window: 64000, price: free } }\n${placed(settings)}`,
      '.env': `KEY=${SECRET}\n`,
      'agents/ana.md': agentFile(placed(frontMatter)),
    },
    join(disk.root, 'owner/home'),
  );
  const time = { now: Date.parse('2027-01-04T09:00:00Z') };
  const setup = await loadSetup(placeOf(home, { env: { ...bubblewrapEnv, ...env }, clock: () => time.now }));
  const connectors = [filesConnector(setup), shellConnector(setup)];
  const tool = (name) => connectors.flatMap(({ tools }) => tools).find((one) => one.name === name);
  const agent = (name = 'ana') => setup.roster.find(name);

  const call = async (name, args = {}, { as = 'ana', signal = new AbortController().signal } = {}) => {
    const parsed = tool(name).input.parse(JSON.parse(placed(JSON.stringify(args))));
    return tool(name).run(parsed, { signal, agent: as, runId: 'run-1' }, { agent: agent(as) });
  };
  return {
    disk,
    home,
    time,
    tool,
    agent,
    call,
    text: async (...given) => (await call(...given)).text,
    /** `forbidden: MESSAGE`, or the error's kind and message. */
    refusal: (...given) =>
      call(...given).then(
        () => 'no refusal',
        (error) => `${error instanceof Forbidden ? 'forbidden' : error.kind}: ${error.message}`,
      ),
    warnings: (tools) =>
      connectors
        .flatMap((connector) => connector.warnings({ ...agent(), tools }))
        .map(({ field, message }) => `${field}: ${message.replaceAll(disk.root, '@')}`),
    link: (path, target) => {
      mkdirSync(dirname(join(disk.root, path)), { recursive: true });
      symlinkSync(placed(target), join(disk.root, path));
    },
  };
}

/** Ana's workspace, from the disk. */
export const WS = 'owner/home/workspace/ana';

export const idOf = ({ text }) => /\(change (\w+)\)\.$/.exec(text)[1];
