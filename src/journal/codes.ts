/** The journal's closed sets of words. They are stored, so one may be added and none taken away. */

/** Why a run ended as it did. docs/runs.md explains each. */
export const REASONS = [
  'answered',
  'ran',
  'unchanged',
  'not_woken',
  'tool_failed',
  'denied',
  'approval_expired',
  'unknown_effect',
  'answer_cut',
  'unverified',
  'loop',
  'stalled',
  'step_limit',
  'budget',
  'timeout',
  'late',
  'overlap',
  'cancelled',
  'halted',
  'paused',
  'breaker',
  'model_failed',
  'agent_unavailable',
  'resume_limit',
  'internal_error',
] as const;

/** Why a call's result is not ok. The first four are also the kinds that a tool's own error may have. */
export const FAULTS = [
  'transient',
  'invalid',
  'not_found',
  'failed',
  'timeout',
  'no_such_tool',
  'denied',
  'declined',
  'expired',
  'closed',
  'unavailable',
  'repeated',
  'interrupted',
  'unknown',
] as const;

/** Why a model call gave no usable reply. */
export const MODEL_FAULTS = [
  'transient',
  'timeout',
  'rate_limit',
  'malformed',
  'stale_reasoning',
  'key',
  'credit',
  'overflow',
  'rejected',
  'refused',
] as const;

export const DECISIONS = ['approved', 'denied', 'expired', 'cancelled'] as const;

/** The calls that an agent's own file asks for, in the order in which they are made. */
export const ERRANDS = ['watch', 'before', 'command'] as const;
