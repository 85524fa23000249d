/**
 * Any number of objects, each made from one that the API server sent. In a template, `@NAME@` and the like mark what
 * differs. Objects are numbered in the order of a list.
 */
export function objectsFrom({ templates, perNamespace }) {
  const parts = templates.map((template) => template.split(/@([A-Z]+)@/));
  const digits = (number, width) => String(number).padStart(width, '0');
  const identity = (index) => ({
    name: `object-7d9c6b5f4-${digits(index, 7)}`,
    namespace: `team-${digits(Math.floor(index / perNamespace), 4)}`,
    uid: `${digits((Math.imul(index, 0x9e3779b1) >>> 0).toString(16), 8)}-0000-4000-8000-${digits(index, 12)}`,
  });
  /** `version` is also written into an annotation, so that each gives another hash. */
  function text(index, version = 1) {
    const { name, namespace, uid } = identity(index);
    const values = {
      NAME: name,
      NAMESPACE: namespace,
      UID: uid,
      VERSION: version,
      SUM: digits(`${index}v${version}`, 64),
    };
    const template = parts[index % parts.length];
    let result = template[0];
    for (let part = 1; part < template.length; part += 2) result += values[template[part]] + template[part + 1];
    return result;
  }
  return { identity, text };
}
