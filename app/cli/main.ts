#!/usr/bin/env node
import { commandOf, tuneEngineFor } from './launch/engine.ts';

const args = process.argv.slice(2);
tuneEngineFor(commandOf(args));
const { runCli } = await import('./program.ts');
await runCli(args);
