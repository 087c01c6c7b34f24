// The package's entry point. Each export is a promise to keep.
export type { Run } from '../src/journal/run.ts';
export { type Script, type ScriptedReply, type ScriptedTurn, scriptedModel } from '../src/models/scripted.ts';
export { type RankedTool, rankTools } from '../src/ranking/rank-tools.ts';
export { defineTool, type ToolContext, type ToolDeclaration } from '../src/tools/declaration.ts';
export { createRuntime, type Runtime, type RuntimeOptions } from './create-runtime.ts';
