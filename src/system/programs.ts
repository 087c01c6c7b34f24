/** Finds programs as the system does, along a PATH. */
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { codeOf } from './errors.ts';

export function findProgram(names: string[], searchPath?: string): string | undefined {
  return names.flatMap((name) => candidates(name, searchPath)).find(isExecutable);
}

/**
 * The system's code alone misleads: a missing program is EACCES if any folder on the PATH is closed to this user, and a
 * script that is there is ENOENT if its interpreter is not.
 */
export function whyNotStarted(program: string, searchPath: string | undefined, error: Error): string {
  const code = codeOf(error);
  if (code !== 'ENOENT' && code !== 'EACCES') return error.message;
  const found = candidates(program, searchPath).find((path) => existsSync(path));
  if (!found) return 'there is no such program';
  return code === 'EACCES'
    ? `${found} is not executable by this user`
    : `the interpreter that ${found} asks for is missing; check its #! line, and that its lines end in LF`;
}

function candidates(program: string, searchPath = ''): string[] {
  if (program.includes('/')) return [program];
  const folders = searchPath.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, program));
}

function isExecutable(path: string): boolean {
  // Most candidates are missing, and an exception for each would cost far more than the look.
  if (!existsSync(path)) return false;
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
