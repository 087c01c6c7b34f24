/** The fields that say what an agent may do: roles, deny rules, hosts and folders. */
import { resolve } from 'node:path';
import { z } from 'zod';
import { fields, listed, name, names, oneOrMany, text } from './fields.ts';
import { expandTilde } from './home.ts';
import { matcherOfAny } from './patterns.ts';
import { ROUTES, type Route } from './words.ts';

const MOST_ENTRIES = 1000;

const bounded = <List extends z.ZodType<unknown[]>>(list: List) =>
  list.refine(({ length }) => length <= MOST_ENTRIES, `may have ${MOST_ENTRIES} entries at most`);

const list = <Item extends z.ZodType>(item: Item) => bounded(oneOrMany(item));

/** An entry may be written as its main field alone. */
const shortFor = <Entry extends z.ZodType>(key: string, entry: Entry) =>
  z.preprocess(
    (value) => (typeof value === 'string' || Array.isArray(value) ? { [key]: value } : value),
    entry,
  );

export const hosts = bounded(
  listed(
    name.regex(
      /^(https?:\/\/)?(\*|(\*\.)?[\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(:\d{1,5})?(\/\S*)?$/iu,
      'expected a host such as example.com, "*.example.com" or nas.local:8080',
    ),
  ),
);

export const denyRules = list(
  shortFor(
    'tools',
    fields({
      tools: bounded(names),
      agents: bounded(names).optional(),
      routes: listed(z.enum(ROUTES)).optional(),
    }),
  ),
);

export const role = shortFor(
  'tools',
  fields({ tools: bounded(names).default([]), deny: denyRules.default([]), hosts: hosts.default([]) }),
);

export const folders = list(
  shortFor(
    'path',
    fields({
      path: text,
      write: z.boolean().default(false),
      trusted: z.boolean().default(false),
      publishable: z.boolean().default(false),
    }),
  ),
);

export type DenyRule = z.output<typeof denyRules>[number];
export type Role = z.output<typeof role>;

/** `path` is as the owner wrote it. A relative one is in the agent's workspace. */
export type Folder = z.output<typeof folders>[number];

export const absolutePath = (folder: Folder, workspace: string): string =>
  resolve(workspace, expandTilde(folder.path));

/** A deny rule that holds for one agent. */
export interface Denial {
  tools: string[];
  routes: readonly Route[];
  /** Where the owner wrote it. */
  where: string;
}

export const denialsFor = (agent: string, rules: readonly DenyRule[] = [], where = ''): Denial[] =>
  rules
    .filter(({ agents = ['*'] }) => matcherOfAny(agents)(agent))
    .map(({ tools, routes = ROUTES }) => ({ tools, routes, where }));
