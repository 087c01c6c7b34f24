import type { Call } from '../journal/events.ts';
import type { Span } from '../telemetry/spans.ts';

/** A tool call's span, by OpenTelemetry's conventions for generative AI. */
export const callSpan = (run: Span, { id, tool }: Pick<Call, 'id' | 'tool'>, startTime?: number): Span =>
  run.child(
    `execute_tool ${tool}`,
    () => ({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.id': id,
    }),
    { key: id, startTime },
  );
