import type { Locate, Problem } from '../config/problems.ts';
import type { SettingsFile } from '../config/settings.ts';
import { argvWarnings } from './argv.ts';
import { type CommandPlace, commandTool } from './command.ts';
import type { Registry, Tool } from './tool.ts';
import { type Declared, loadToolFiles } from './tool-files.ts';

export interface LoadedRegistry {
  tools: Registry;
  errors: Problem[];
  warnings: Problem[];
}

/** The home's commands and tool files, as one set of tools with distinct names. */
export async function loadRegistry(
  file: SettingsFile,
  place: Omit<CommandPlace, 'locate'>,
): Promise<LoadedRegistry> {
  const warnings: Problem[] = [];
  const commands = Object.entries(file.settings.commands).map(([name, command]): Declared => {
    const locate: Locate = (path, message) => file.locate(['commands', name, ...path], message);
    warnings.push(
      ...argvWarnings(command.run, Object.keys(command.input)).map((finding) => locate(...finding)),
    );
    return { tool: commandTool(name, command, { ...place, locate }), locate };
  });

  const tools = new Map<string, Tool>();
  const declaredIn = new Map<string, string>();
  const errors: Problem[] = [];
  for (const { tool, locate } of [...commands, ...(await loadToolFiles(place.home))]) {
    if (!tool.ok) {
      errors.push(...tool.problems);
    } else if (tools.has(tool.value.name)) {
      errors.push(
        locate(['name'], `a tool of this name is already declared in ${declaredIn.get(tool.value.name)}`),
      );
    } else {
      tools.set(tool.value.name, tool.value);
      declaredIn.set(tool.value.name, locate([], '').file);
    }
  }
  return { tools, errors, warnings };
}
