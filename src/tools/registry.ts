import type { Locate, Problem } from '../config/problems.ts';
import type { SettingsFile } from '../config/settings.ts';
import { unknown } from '../config/suggest.ts';
import { argvWarnings } from './argv.ts';
import { type BuiltIn, builtInTool } from './built-in.ts';
import { type CommandPlace, commandTool } from './command.ts';
import type { Registry, Tool } from './tool.ts';
import { type Declared, loadToolFiles } from './tool-files.ts';

export interface LoadedRegistry {
  tools: Registry;
  /** The names of those that come with Arnés. */
  builtIns: string[];
  errors: Problem[];
  warnings: Problem[];
}

/** The home's commands and tool files, as one set of tools with distinct names; and the built-in tools whose names they leave free. */
export async function loadRegistry(
  file: SettingsFile,
  place: Omit<CommandPlace, 'locate'>,
  offered: readonly BuiltIn[] = [],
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

  const free = offered.filter(({ name }) => !tools.has(name));
  const builtIns = free.map(({ name }) => name);
  for (const name of Object.keys(file.settings.builtIns))
    if (!builtIns.includes(name))
      errors.push(file.locate(['builtIns', name], unknown('built-in tool', name, builtIns)));
  for (const builtIn of free) {
    const { name } = builtIn;
    const locate: Locate = (path, message) => file.locate(['builtIns', name, ...path], message);
    const tool = builtInTool(builtIn, file.settings.builtIns[name] ?? {}, locate);
    if (tool.ok) tools.set(name, tool.value);
    else errors.push(...tool.problems);
  }
  return { tools, builtIns, errors, warnings };
}
