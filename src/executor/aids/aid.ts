import type { z } from 'zod';
import type { Agent } from '../../config/agent.ts';
import type { Reading } from '../../tools/caller.ts';
import type { Execution } from '../execution.ts';

/** A tool that the harness itself offers. Unlike the owner's, it can see the run that calls it. */
export interface AidDeclaration<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  input: Input;
  run(args: z.output<Input>, execution: Execution, agent: Agent): string | Reading | Promise<Reading>;
}

export const defineAid = <Input extends z.ZodObject>(aid: AidDeclaration<Input>): AidDeclaration<Input> =>
  aid;
