import { writeJson } from '../../formats/json-text.js';

export type DataFormat = 'json' | 'yaml';

/** One of a stream of values takes one line in JSON, and one document in YAML. */
export async function serialise(value: unknown, format: DataFormat, streamed = false): Promise<string> {
  if (format === 'json') return `${writeJson(value, streamed ? undefined : 2)}\n`;
  return (await import('./yaml.js')).toYaml(value, streamed);
}
