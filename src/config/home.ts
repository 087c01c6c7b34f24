import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../system/errors.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The paths of one home. */
export interface Home {
  root: string;
  settings: string;
  secrets: string;
  agents: string;
  tools: string;
  skills: string;
  personas: string;
  workspace: string;
  data: string;
  runs: string;
  audit: string;
  /** Copies of the files that go with messages. */
  attached: string;
  /** While this file exists, the fleet is halted. */
  stop: string;
}

export function findHome(flag: string | undefined, env: Environment): Home {
  const root = resolve(expandTilde(flag || env.ARNES_HOME || '~/.arnes'));
  return {
    root,
    settings: join(root, 'arnes.yaml'),
    secrets: join(root, '.env'),
    agents: join(root, 'agents'),
    tools: join(root, 'tools'),
    skills: join(root, 'skills'),
    personas: join(root, 'personas'),
    workspace: join(root, 'workspace'),
    data: join(root, 'data'),
    runs: join(root, 'data', 'runs'),
    audit: join(root, 'data', 'audit'),
    attached: join(root, 'data', 'attached'),
    stop: join(root, 'STOP'),
  };
}

export function requireHome({ root }: Home): void {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(
      `There is no home at ${root}. Make one with \`arnes init\`, or name yours with --home.`,
    );
  }
}

export const expandTilde = (path: string): string => path.replace(/^~(?=$|\/)/, () => homedir());
