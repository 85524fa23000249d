import { type CelFunc, type CelInput, celMethod, CelScalar, type CelType, type CelValue } from '@bufbuild/cel';

/** `celMethod` with the receiver as the first parameter, so that a method can be an arrow function. */
export function method<const T extends CelType, const P extends readonly CelType[]>(
  name: string,
  target: T,
  parameters: P,
  body: (self: CelValue<T>, ...args: { -readonly [I in keyof P]: CelValue<P[I]> }) => CelInput,
): CelFunc {
  return celMethod(name, target, parameters, CelScalar.DYN, function (...args) {
    return (body as (...all: unknown[]) => CelInput)(this, ...args);
  });
}
