import { parse } from 'node:path';

const { name } = parse(process.argv[1] ?? '');

/** The command as its user types it, for help and for suggestions. */
export const PROGRAM = name === 'kubectl-kygraph' ? 'kubectl kygraph' : 'kygraph';

/** kubectl completes a plugin's arguments by running a program of this name. */
export const IS_KUBECTL_COMPLETER = name === 'kubectl_complete-kygraph';
