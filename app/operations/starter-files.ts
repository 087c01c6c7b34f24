import { PROVIDERS } from '../../src/models/providers.ts';
import { editorFiles, SETTINGS_MODELINE } from './editor-files.ts';

/** The hosted providers whose key is in the environment. */
export type Found = { name: string; keyName: string; key: string }[];

function hostedModel(name: string): string {
  const { keyName, prices = {} } = PROVIDERS[name] ?? {};
  const [model, price] = Object.entries(prices)[0] ?? [];
  const figures = Object.entries(price ?? {}).map(([kind, usd]) => `${kind}: ${usd}`);
  return `  ${name}:
    provider: ${name}
    apiKey: \${${keyName}}
    model: ${model}
    price: { ${figures.join(', ')} } # USD per million tokens; check it against your provider's list
`;
}

const LOCAL_MODEL = `  # For a hosted model, put its key in .env and uncomment this. Other providers: ${Object.keys(PROVIDERS).slice(1).join(', ')}.
${hostedModel('deepseek').replace(/^ {2}/gm, '  # ')}  local:
    provider: ollama
    model: qwen3
`;

const settings = (found: Found): string => `${SETTINGS_MODELINE}
# Settings for the whole fleet. \`arnes check\` validates this home.

# An agent uses the first model unless it names another.
models:
${found.length > 0 ? found.map(({ name }) => hostedModel(name)).join('') : LOCAL_MODEL}
# Programs as tools: a list of arguments, never a shell.
commands:
  disk_space:
    description: Show the used and free space of each disk. Does NOT delete anything.
    run: [df, -h]
    risk: green
    timeout: 10s
`;

const secrets = (
  found: Found,
): string => `# Secrets, used as \${NAME} in arnes.yaml. Keep this file to yourself.
${found.length > 0 ? found.map(({ keyName, key }) => `${keyName}=${key}\n`).join('') : '# DEEPSEEK_API_KEY=\n'}`;

const ASSISTANT = `---
tools: [disk_space, notes_*]
---
You are my assistant on this machine. Be brief, and answer in the language that I write in.
`;

const DISK_REPORT = `---
tools: [disk_space]
task: Tell me how full the disks are.
# Uncomment the next line to run this each morning. \`arnes trigger disk-report\` runs it now.
# schedule: "30 7 * * *"
---
You watch this machine's disks. Report in two lines at most, and say so plainly if one is over 85% full.
`;

const NOTES = `import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineTool } from 'arnes';
import { z } from 'zod';

const workspace = (agent: string) => join(fileURLToPath(new URL('../workspace', import.meta.url)), agent);

export default [
  defineTool({
    name: 'notes_read',
    description: 'Read all your notes.',
    input: z.object({}),
    risk: 'green',
    timeout: '5s',
    run: (_args, { agent }) => readFile(join(workspace(agent), 'notes.md'), 'utf8').catch(() => 'No notes yet.'),
  }),
  defineTool({
    name: 'notes_add',
    description: 'Add one line to your notes. Does NOT change or remove earlier lines.',
    input: z.object({ line: z.string().max(500) }),
    risk: 'yellow',
    timeout: '5s',
    async run({ line }, { agent }) {
      await mkdir(workspace(agent), { recursive: true });
      await appendFile(join(workspace(agent), 'notes.md'), \`- \${line}\\n\`);
      return 'Noted.';
    },
  }),
];
`;

/** Each file of the starter home, by its path. */
export const starterFiles = (found: Found): Record<string, string> => ({
  '.env': secrets(found),
  '.gitignore': '.env\n.schemas/\ndata/\nworkspace/\n',
  'arnes.yaml': settings(found),
  'agents/assistant.md': ASSISTANT,
  'agents/disk-report.md': DISK_REPORT,
  'tools/notes.ts': NOTES,
  ...editorFiles(),
});
