/** The one interface behind which every provider stands. */
import type { Attachment, EventOf, ModelFault, ToolSpec, Usage } from '../journal/events.ts';

/** A call with its result. A request cannot express one without the other. */
export interface Exchange {
  id: string;
  tool: string;
  args: Record<string, unknown>;
  ok: boolean;
  result: string;
}

export interface StepTurn {
  role: 'step';
  text: string;
  calls: Exchange[];
  attachment?: Attachment;
  /** What stands before this step has changed since the model wrote it. */
  moved?: boolean;
}

export type Turn = { role: 'user'; text: string } | StepTurn;

export interface ModelRequest {
  system: string;
  tools: ToolSpec[];
  /** The names of those tools that are the harness's own. */
  aids?: string[];
  /** What was recalled for the run. */
  memory?: string;
  /** The thread's earlier turns, and then the run's own, which begin with its task. */
  earlier?: Turn[];
  turns: Turn[];
  /** The steps that a digest in `turns` stands for. They are not sent. */
  compacted?: () => StepTurn[];
  /** The tools stay listed, so that the prefix is unchanged, but none may be called. */
  noCalls?: boolean;
  /** In place of the model's own, and never above it. */
  maxOutput?: number;
  /** Set if the harness asks for its own use. */
  purpose?: EventOf<'consulted'>['purpose'];
}

/** Memory opens the first turn, which is the user's, since some servers refuse two of those in a row. */
export const turnsSent = ({ memory, earlier = [], turns }: ModelRequest): Turn[] =>
  [...earlier, ...turns].map((turn, at) =>
    memory && at === 0 ? { ...turn, text: `${memory}\n\n${turn.text}` } : turn,
  );

export type OnText = (text: string) => void;

export interface Reply {
  ok: true;
  text: string;
  /** `args` is the JSON text as the model wrote it. */
  calls: { tool: string; args: string }[];
  /** It stopped at the output limit. */
  cut: boolean;
  usage?: Usage;
  attachment?: Attachment;
}

export interface Failure {
  ok: false;
  fault: ModelFault;
  detail: string;
  retryAfterMs?: number;
  /** The window that an overflow's message names. */
  window?: number;
  /** The provider began to work on the request, so it may charge for it. */
  billable?: boolean;
  usage?: Usage;
}

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Model {
  readonly provider: string;
  /** The provider's name for it. */
  readonly id: string;
  /** Of a model behind an HTTP API: where it is, and whether its settings say to stream. */
  readonly baseUrl?: string;
  readonly stream?: boolean;
  readonly price: Price;
  readonly maxOutput: number;
  /** A scripted model has none. `assumed` means that the settings do not give it. */
  readonly window?: { tokens: number; assumed: boolean };
  /** What its settings reserve for thinking. A reply must be given more room than this. */
  readonly thinkingTokens?: number;
  /** What its settings add to each request, such as a temperature. */
  readonly extraBody?: Record<string, unknown>;
  /** How long one attempt may stay silent. */
  readonly timeoutMs: number;
  /** One attempt. A failure is a value; it rejects only when the signal aborts. `onText` hears the words as they come. */
  complete(request: ModelRequest, signal: AbortSignal, onText?: OnText): Promise<Reply | Failure>;
}
