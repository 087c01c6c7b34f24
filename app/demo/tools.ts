/** The demo's tools. They really read this machine, and write only inside the scratch home. */
import { createHash } from 'node:crypto';
import { appendFile, mkdir, readFile, statfs } from 'node:fs/promises';
import { freemem, loadavg, totalmem, uptime } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { defineTool, type ToolDeclaration } from '../../src/tools/declaration.ts';

const FEEDS = {
  batteries: 'A made-up feed: batteries last longer when they are kept cool.',
  panels: 'A made-up feed: a wash raises what a panel yields. <img src=x onerror=alert(1)>',
};

export function demoTools(workspace: string): ToolDeclaration[] {
  const logOf = async (agent: string): Promise<string> => {
    await mkdir(join(workspace, agent), { recursive: true });
    await appendFile(join(workspace, agent, 'log.txt'), '');
    return join(workspace, agent, 'log.txt');
  };
  const gauges = {
    load: async () => loadavg()[0]?.toFixed(2),
    memory: async () => `${Math.round(100 - (100 * freemem()) / totalmem())}% used`,
    disk: () =>
      statfs(workspace).then(({ bavail, blocks }) => `${Math.round((100 * bavail) / blocks)}% free`),
    uptime: async () => `${Math.round(uptime() / 60)} minutes`,
  };
  const quick = { input: z.object({}), timeout: '10s' };

  return [
    defineTool({
      ...quick,
      name: 'machine_read',
      description: 'Read one gauge of this machine.',
      input: z.object({ gauge: z.enum(['load', 'memory', 'disk', 'uptime']) }),
      risk: 'green',
      run: ({ gauge }) => gauges[gauge](),
    }),
    defineTool({
      ...quick,
      name: 'log_add',
      description: 'Add a line to your log.',
      input: z.object({ line: z.string() }),
      risk: 'yellow',
      run: async ({ line }, { agent }) => appendFile(await logOf(agent), `${line}\n`).then(() => 'Added.'),
    }),
    defineTool({
      ...quick,
      name: 'log_checksum',
      description: 'Give the SHA-256 of your log.',
      risk: 'green',
      run: async (_args, { agent }) =>
        createHash('sha256')
          .update(await readFile(await logOf(agent)))
          .digest('hex'),
    }),
    defineTool({
      ...quick,
      name: 'feed_read',
      description: 'Read a feed. The demo makes these up, and does not go on the web.',
      input: z.object({ feed: z.enum(['batteries', 'panels']) }),
      risk: 'green',
      publishable: true,
      run: ({ feed }) => FEEDS[feed],
    }),
    defineTool({
      ...quick,
      name: 'printer_status',
      description: "Read the printer's status. The demo has no printer, so this fails.",
      risk: 'green',
      run: () => Promise.reject(new Error('no printer is connected')),
    }),
    defineTool({
      ...quick,
      name: 'post_publish',
      description: "Publish a post. In the demo it only goes to the agent's log.",
      input: z.object({ text: z.string() }),
      risk: 'red',
      run: async ({ text }, { agent }) =>
        appendFile(await logOf(agent), `published: ${text}\n`).then(() => 'Published.'),
    }),
  ];
}
