import { type output, safeParse, type ZodMiniType } from 'zod/mini';

/** JSON text that kygraph stored earlier, or undefined if it is not JSON or not of that shape. */
export function readStored<S extends ZodMiniType>(shape: S, text: unknown): output<S> | undefined {
  try {
    return safeParse(shape, JSON.parse(String(text))).data;
  } catch {
    return undefined;
  }
}
