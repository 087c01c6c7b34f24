/** A command's argument list, with `{name}` placeholders that the model's values fill. */
import type { Path } from '../config/problems.ts';
import { toolError } from './tool.ts';

const PLACEHOLDER = /(?<![$])\{([A-Za-z_][\w-]*)\}/g;

/** Linux refuses a single argument of 128 KiB. */
const MAX_ARGUMENT_BYTES = 128_000;

const placeholdersIn = (argument: string): string[] =>
  [...argument.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

type Finding = [Path, string];

export function argvErrors(template: readonly string[], inputs: readonly string[]): Finding[] {
  const used = template.flatMap(placeholdersIn);
  const inProgram = placeholdersIn(template[0] ?? '').filter((name) => inputs.includes(name));
  return [
    ...inProgram.map(
      (name): Finding => [['run', 0], `{${name}} cannot stand in the program, only in its arguments`],
    ),
    ...inputs
      .filter((name) => !used.includes(name))
      .map(
        (name): Finding => [
          ['input', name],
          `is never used; put {${name}} in one of the arguments of \`run\``,
        ],
      ),
  ];
}

/** Braces around a word that is no input are passed on as they are, which `awk '{print}'` needs and a typo does not. */
export const argvWarnings = (template: readonly string[], inputs: readonly string[]): Finding[] =>
  template.flatMap((argument, index) =>
    placeholdersIn(argument)
      .filter((name) => !inputs.includes(name))
      .map(
        (name): Finding => [
          ['run', index],
          `{${name}} is not under \`input\`, so the program gets it as written`,
        ],
      ),
  );

/** Each value fills part of one argument, once: nothing in a value is split, expanded or filled again. */
export function fillArgv(template: readonly string[], values: Readonly<Record<string, unknown>>): string[] {
  return template.map((argument, index) => {
    let first: { name: string; offset: number } | undefined;
    const filled = argument.replace(PLACEHOLDER, (whole, name: string, offset: number) => {
      if (!Object.hasOwn(values, name)) return whole;
      first ??= { name, offset };
      const value = values[name];
      return typeof value === 'string' ? value : JSON.stringify(value);
    });
    if (!first) return filled;

    // After `--` nothing is an option, and in `-{n}` a count is what the owner meant.
    const isSafe = template.slice(0, index).includes('--') || (first.offset === 1 && /^-\d+$/.test(filled));
    const ownerNamedNoOption = /^-*$/.test(argument.slice(0, first.offset));
    if (ownerNamedNoOption && filled.startsWith('-') && !isSafe) {
      throw toolError('invalid', `${first.name}: this value would turn the argument into an option`);
    }
    if (filled.includes('\0'))
      throw toolError('invalid', `${first.name}: an argument cannot hold a NUL character`);
    if (Buffer.byteLength(filled) > MAX_ARGUMENT_BYTES) {
      throw toolError('invalid', `${first.name}: an argument may have at most ${MAX_ARGUMENT_BYTES} bytes`);
    }
    return filled;
  });
}
