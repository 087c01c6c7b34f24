/** The hosts and addresses that the owner has named. Nothing that a model or a stranger wrote is among them. */
import type { Agent } from '../config/agent.ts';
import { allCalls, type RunState, succeeded } from '../journal/run-state.ts';
import { aidName, earlierTurnsOf } from '../journal/view.ts';
import { asRequested, type Host, hostOf, isAddress, namesIn } from './places.ts';

/** In the agent's file, in a skill that the run has loaded, and in the owner's own words to it. */
export function namedInWords(run: RunState, agent: Agent): string[] {
  const { route, task, parent, heritage } = run.admitted;
  if (parent) return parent.named;
  const [turns, loader] = [earlierTurnsOf(run), aidName(run, 'use_skill')];
  const skills = [
    ...turns
      .flatMap(({ calls }) => calls)
      .flatMap(({ tool, ok, result }) => (tool === loader && ok ? result : [])),
    ...allCalls(run).flatMap((call) =>
      call.tool === loader && succeeded(call) ? (call.result?.text ?? '') : [],
    ),
  ];
  const spoken = route === 'interactive' && !heritage ? [task, ...turns.map((turn) => turn.task)] : [];
  return [...new Set([agent.instructions, agent.task, ...skills, ...spoken].flatMap(namesIn))];
}

export class Named {
  readonly #listed: readonly string[];
  readonly #all: readonly string[];

  /** `listed` are from lists in the settings and the agent's file, and may have wildcards. */
  constructor(listed: readonly string[], inWords: readonly string[]) {
    this.#listed = listed;
    this.#all = [...listed, ...inWords];
  }

  /** A mail address counts if it was named itself, or its domain is in a list. To mention a mail provider is not to name its users. */
  covers(destination: string): boolean {
    if (!isAddress(destination)) return this.#all.some((name) => matches(name, destination));
    const domain = destination.slice(destination.indexOf('@') + 1);
    return (
      this.#all.some((name) => name.toLowerCase() === destination.toLowerCase()) ||
      this.#listed.some((name) => matches(name, domain))
    );
  }

  /** By its own name, and not by a wildcard. */
  hasHost(url: string): boolean {
    return this.#all.some((name) => !wildcardOf(name) && matches(name, url));
  }

  hasUrl(url: string): boolean {
    const wanted = asRequested(url);
    return this.#all.some((name) => !isAddress(name) && urlsOf(name).includes(wanted ?? ''));
  }
}

const urlsOf = (name: string): string[] =>
  (name.includes('://') ? [name] : [`https://${name}`, `http://${name}`]).flatMap(
    (url) => asRequested(url) ?? [],
  );

const wildcardOf = (name: string): string | undefined => /^(?:https?:\/\/)?\*\.?/i.exec(name)?.[0];

function matches(name: string, destination: string): boolean {
  const [wildcard, host] = [wildcardOf(name), hostOf(destination)];
  if (!host || isAddress(name)) return false;
  if (wildcard === name) return true;
  const named = hostOf(name.slice(wildcard?.length ?? 0));
  if (!named || (named.port !== '' && named.port !== portOf(host, destination))) return false;
  return host.name === named.name || (wildcard !== undefined && host.name.endsWith(`.${named.name}`));
}

const portOf = ({ port }: Host, destination: string): string =>
  port || (/^http:/i.test(destination) ? '80' : '443');
