import type { ObjectInput, ResourceFragment } from '../operations.generated.js';

/** From `deploy/web`, as kubectl takes it. */
export function objectNamed(text: string, namespace: string | undefined): ObjectInput {
  const [, type, name] = /^\s*([^\s/]+)[\s/]+(\S+)\s*$/.exec(text) ?? [];
  if (!type || !name) throw new Error('Name the object by its type and name, as in deploy/web.');
  return { type, name, namespace: namespace?.trim() };
}

export function objectOf({ type, namespace, name }: ResourceFragment): ObjectInput {
  return { type: type.group ? `${type.resource}.${type.group}` : type.resource, namespace, name };
}

/** A form's named fields. */
export function valuesOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, typeof value === 'string' ? value.trim() : '']),
  );
}
