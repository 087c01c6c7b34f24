/** What one agent may read and write, and how what it reads is labelled. */
import { mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { type Agent, agentFile } from '../../config/agent.ts';
import { expandTilde } from '../../config/home.ts';
import { absolutePath, type Folder } from '../../config/powers.ts';
import { LABELS, type Label } from '../../config/words.ts';
import { Forbidden } from '../../tools/caller.ts';
import { type Harness, type HarnessPlace, harnessOf, isCode, isHarness } from './harness.ts';
import { follow, isWithin, statsOf } from './paths.ts';
import { writableByAny } from './writers.ts';

export interface Area {
  /** Real, unless it is `diverted`. */
  path: string;
  written: string;
  write: boolean;
  labels: Label[];
  /** Its path goes through a link that an agent could have made. No real path lies within it, so it allows nothing. */
  diverted: boolean;
}

export interface Territory {
  agent: string;
  workspace: string;
  /** The most specific first. */
  areas: Area[];
  harness: Harness;
}

const marksOf = ({ trusted, publishable }: Pick<Folder, 'trusted' | 'publishable'>): Label[] =>
  LABELS.filter((label) => !(label === 'untrusted' ? trusted : publishable));

export const unionOf = (labels: Label[][]): Label[] =>
  LABELS.filter((label) => labels.some((some) => some.includes(label)));

export const labelsWithin = ({ areas }: Territory): Label[] => unionOf(areas.map(({ labels }) => labels));

export function territoryOf(place: HarnessPlace, agent: Agent): Territory {
  const harness = harnessOf(place);
  const workspace = join(harness.workspaces, agent.name);
  // Finding these reads every agent's file, and most paths have no link.
  let writable: string[] | undefined;
  const couldBePlanted = (link: string): boolean =>
    !harness.steps.includes(link) &&
    (writable ??= [harness.workspaces, ...writableByAny(place, agent)]).some((folder) =>
      isWithin(link, folder),
    );

  const whole: Folder = { path: '.', write: true, trusted: false, publishable: false };
  const areas = [whole, ...agent.folders].map((folder): Area => {
    const named = absolutePath(folder, workspace);
    const { real, links } = follow(named);
    const diverted = links.some(couldBePlanted);
    const path = diverted ? named : real;
    const isPart = !isAbsolute(expandTilde(folder.path)) && isWithin(path, workspace);
    const write = folder.write || isPart || path === workspace;
    return { path, written: folder.path, write, labels: marksOf(folder), diverted };
  });
  // Of two entries for one folder the later wins, so `.` replaces the unmarked workspace.
  const distinct = [...new Map(areas.map((area) => [area.path, area])).values()];
  return {
    agent: agent.name,
    workspace,
    areas: distinct.toSorted((a, b) => b.path.length - a.path.length),
    harness,
  };
}

/** As `territoryOf`, and makes the workspace if this is its first use. */
export function enter(place: HarnessPlace, agent: Agent): Territory {
  const territory = territoryOf(place, agent);
  if (!statsOf(territory.workspace)) mkdirSync(territory.workspace, { recursive: true });
  return territory;
}

/** The area that allows a real path, if one does. */
export function areaOf({ areas, harness }: Territory, path: string): Area | undefined {
  if (isHarness(harness, path)) return undefined;
  const area = areas.find((one) => !one.diverted && isWithin(path, one.path));
  const holdsAllWorkspaces = area && isWithin(harness.workspaces, area.path);
  return holdsAllWorkspaces && isWithin(path, harness.workspaces) ? undefined : area;
}

export const mayWrite = (territory: Territory, path: string): boolean =>
  areaOf(territory, path)?.write === true && !isCode(territory.harness, path);

export const labelsOf = (territory: Territory, path: string): Label[] =>
  areaOf(territory, path)?.labels ?? [...LABELS];

/** Not normalised, since `link/..` is not where the link lies. */
export function fromWorkspace({ workspace }: Territory, given: string): string {
  const path = expandTilde(given);
  return isAbsolute(path) ? path : `${workspace}/${path}`;
}

/** The real path of what the model named. A refusal quotes only the model's words, and not where a link leads. */
export function admit(territory: Territory, given: string, use: 'read' | 'write'): string {
  const { real } = follow(fromWorkspace(territory, given));
  permit(territory, real, use, JSON.stringify(given));
  return real;
}

export function permit(territory: Territory, real: string, use: 'read' | 'write', name: string): void {
  if (use === 'read' ? areaOf(territory, real) : mayWrite(territory, real)) return;
  const setting = `\`folders:\` in ${agentFile(territory.agent)}`;
  if (isHarness(territory.harness, real) || (use === 'write' && isCode(territory.harness, real)))
    throw new Forbidden(`${name} belongs to Arnés or to the system, and no setting allows it.`);
  throw new Forbidden(
    areaOf(territory, real)
      ? `${name} is read-only. The owner can allow it with \`write: true\` under ${setting}.`
      : `${name} is outside this agent's folders. The owner can allow it by listing its real folder under ${setting}.`,
  );
}
