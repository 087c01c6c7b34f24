/** The home's MCP servers, whose tools come and go in the registry as their lists change. */
import { SECOND } from '../../config/duration.ts';
import { describeProblem, type Problem } from '../../config/problems.ts';
import type { SettingsFile } from '../../config/settings.ts';
import { messageOf } from '../../system/errors.ts';
import type { Branch } from '../../system/service.ts';
import { count } from '../../system/text.ts';
import { unlessAborted, within } from '../../system/timing.ts';
import type { Registry, Tool } from '../../tools/tool.ts';
import type { Connector, ConnectorPlace } from '../connector.ts';
import { McpServer } from './server.ts';
import { homeGivenTo } from './warnings.ts';

/** How long a run waits for a server that has already failed to give its list. */
const SECOND_CHANCE_MS = 5 * SECOND;

/** Hears of every server whose tools are not known. */
type Report = (servers: { name: string; detail?: string }[]) => void;

export class McpServers implements Connector {
  readonly tools = [];
  /** The home's other tools, and the servers'. */
  readonly registry: Map<string, Tool>;
  /** The registry's names, as a new list after each change. */
  toolNames: readonly string[];
  readonly #servers: McpServer[];
  readonly #others: Registry;
  readonly #file: SettingsFile;
  readonly #place: ConnectorPlace;
  readonly #failed = new Map<McpServer, string>();
  #report?: Report;

  /** Starts nothing. */
  constructor(file: SettingsFile, place: ConnectorPlace, others: Registry) {
    [this.#file, this.#place, this.#others] = [file, place, others];
    this.registry = new Map(others);
    this.toolNames = [...others.keys()];
    const site = { place, isTaken: (name: string) => others.has(name), onChange: this.#changed.bind(this) };
    this.#servers = Object.entries(file.settings.mcpServers).map(
      ([name, settings]) => new McpServer({ ...site, name, settings }),
    );
    for (const server of this.#servers) server.recall();
  }

  /** For a process that works runs. From now on it says what becomes of the lists. */
  reportTo(report: Report): void {
    this.#report = report;
  }

  report(): void {
    const unlisted = this.#servers.filter(({ tools }) => !tools);
    this.#report?.(unlisted.map((server) => ({ name: server.name, detail: this.#failed.get(server) })));
  }

  /** Gives those of these servers whose tools cannot be had now. It starts only those that were never listed. */
  async ready(names: readonly string[], signal: AbortSignal): Promise<string[]> {
    const wanted = this.#servers.filter(({ name }) => names.includes(name));
    for (const server of wanted) server.recall();
    const waits = wanted
      .filter(({ tools }) => !tools)
      .map((server) =>
        this.#failed.has(server) ? within(SECOND_CHANCE_MS, this.#list(server)) : this.#list(server),
      );
    if (waits.length > 0) await unlessAborted(Promise.all(waits), signal).catch(() => {});
    return wanted.filter(({ tools }) => !tools).map(({ name }) => name);
  }

  /** Lists each server afresh, and stops it again. */
  async check(): Promise<Problem[]> {
    const problems = this.#servers.map(async (server) => {
      const { name, settings } = server;
      const about = (message: string): Problem => this.#file.locate(['mcpServers', name], message);
      const lacksSecret = this.#file.unset.some(({ field }) => field?.startsWith(`mcpServers.${name}.`));
      const trouble = lacksSecret ? undefined : await server.start().catch(messageOf);
      await server.stop();
      const meanwhile = server.tools
        ? 'Its last list of tools stands'
        : 'Agents run without its tools until it does';
      return [
        ...(trouble ? [about(`${trouble.replace(/\.$/, '')}. ${meanwhile}`)] : []),
        ...homeGivenTo(settings, this.#place.home).map(about),
        ...this.#remarksOn(server),
      ];
    });
    return (await Promise.all(problems)).flat();
  }

  branches(): Branch[] {
    return this.#servers.map((server) => server.branch());
  }

  async disconnect(): Promise<void> {
    this.#report = undefined;
    await Promise.all(this.#servers.map((server) => server.stop()));
  }

  async #list(server: McpServer): Promise<void> {
    const trouble = await server.start().catch(messageOf);
    if (!trouble || this.#failed.has(server) || !this.#report) return;
    this.#failed.set(server, trouble);
    this.#place.log.info(trouble);
    this.report();
  }

  #changed(server: McpServer, isFresh: boolean): void {
    const before = new Set(this.toolNames);
    this.registry.clear();
    for (const tool of [...this.#others.values(), ...this.#servers.flatMap(({ tools = [] }) => tools)])
      this.registry.set(tool.name, tool);
    const names = [...this.registry.keys()];
    const added = names.filter((name) => !before.has(name));
    const removed = [...before].filter((name) => !this.registry.has(name));
    if (added.length + removed.length > 0) this.toolNames = names;

    if (!this.#report) return;
    const { log } = this.#place;
    log.info(
      { added, removed },
      `The MCP server ${server.name} offers ${count(server.tools?.length ?? 0, 'tool')}.`,
    );
    if (isFresh) for (const remark of this.#remarksOn(server)) log.warn(describeProblem(remark));
    this.report();
  }

  #remarksOn({ name, remarks }: McpServer): Problem[] {
    return remarks.map(([path, message]) => this.#file.locate(['mcpServers', name, ...path], message));
  }
}
