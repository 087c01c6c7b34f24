/** One MCP server: the tools that it is known to have, and the calls to them. */
import type { McpServerSettings } from '../../config/mcp.ts';
import { messageOf } from '../../system/errors.ts';
import type { Branch } from '../../system/service.ts';
import { rewriteTexts } from '../../system/text.ts';
import { type Tool, toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import { admit, type Remark, type Server } from './admit.ts';
import { Keeper } from './keeper.ts';
import { KeptList } from './kept-list.ts';
import { textOf } from './results.ts';
import type { CallParams } from './session.ts';

interface Site extends Pick<Server, 'name' | 'settings' | 'isTaken'> {
  place: ConnectorPlace;
  /** `isFresh` if the server itself has just given the list. */
  onChange(this: void, server: McpServer, isFresh: boolean): void;
}

export class McpServer implements Server {
  readonly name: string;
  readonly settings: McpServerSettings;
  readonly isTaken: Server['isTaken'];
  /** Undefined until it has been listed, by this process or an earlier one. */
  tools?: Tool[];
  remarks: Remark[] = [];
  readonly #site: Site;
  readonly #keeper: Keeper;
  readonly #kept: KeptList;
  #listed?: string;

  constructor(site: Site) {
    const { name, settings, place } = site;
    [this.name, this.settings, this.isTaken, this.#site] = [name, settings, site.isTaken, site];
    this.#keeper = new Keeper({ name, settings, place, onListed: (listed) => this.#keep(listed) });
    this.#kept = new KeptList(name, settings, place);
  }

  /** Takes up the list that was kept last, by whichever process. */
  recall(): void {
    const listed = this.#kept.news();
    if (listed) this.#adopt(listed, false);
  }

  /** Each start lists its tools afresh. */
  async start(): Promise<void> {
    await this.#keeper.use(new AbortController().signal, async () => {});
    if (!this.tools) throw new Error(`the MCP server ${this.name} gave a list of tools that cannot be read`);
  }

  branch(): Branch {
    return this.#keeper.branch();
  }

  stop(): Promise<void> {
    return this.#keeper.stop();
  }

  reach(tool: Tool, signal: AbortSignal): Promise<void> {
    return this.#keeper.use(signal, async () => this.#requireAsAdmitted(tool));
  }

  async call(tool: Tool, params: CallParams, signal: AbortSignal): Promise<string> {
    const result = await this.#keeper.use(signal, (session) => {
      this.#requireAsAdmitted(tool);
      return session.call(params, signal);
    });
    this.#keeper.answered();
    return textOf(result);
  }

  /** The call was graded, and perhaps approved, by a list that the server's start may just have replaced. */
  #requireAsAdmitted(tool: Tool): void {
    const now = this.tools?.find(({ name }) => name === tool.name);
    if (!now) throw toolError('invalid', `The MCP server ${this.name} no longer has ${tool.name}.`);
    const termsOf = ({ risk, input }: Tool): string =>
      JSON.stringify([risk, risk !== 'green' && input.schema]);
    if (now !== tool && termsOf(now) !== termsOf(tool))
      throw toolError(
        'invalid',
        `Its server has just changed ${tool.name}, so nothing was done. Call it again.`,
      );
  }

  #keep(given: unknown[]): void {
    const { redact, log } = this.#site.place;
    try {
      const listed = rewriteTexts({ given }, redact).given as unknown[];
      this.#adopt(listed, true);
      this.#kept.keep(listed);
    } catch (error) {
      log.warn(`The tools of the MCP server ${this.name} could not be kept: ${messageOf(error)}`);
    }
  }

  #adopt(listed: unknown[], isFresh: boolean): void {
    const json = JSON.stringify(listed);
    if (json === this.#listed) return;
    ({ tools: this.tools, remarks: this.remarks } = admit(listed, this));
    this.#listed = json;
    this.#site.onChange(this, isFresh);
  }
}
