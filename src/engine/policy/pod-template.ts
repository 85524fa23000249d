import { identityOf } from '../../kube/object.js';
import { asArray, asRecord, asText, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { without } from '../values/record.js';

export const POD_TEMPLATE_PATHS = {
  template: ['spec', 'template'],
  jobTemplate: ['spec', 'jobTemplate', 'spec', 'template'],
} as const;

const pathIn = (controller: JsonRecord): readonly string[] =>
  POD_TEMPLATE_PATHS[controller.kind === 'CronJob' ? 'jobTemplate' : 'template'];

/** A Pod controller as a CEL policy about Pods sees it: its own name, with its template's labels, annotations and spec. */
export function podView(controller: JsonRecord): JsonRecord {
  const template = asRecord(at(controller, ...pathIn(controller)));
  const metadata = {
    ...without(asRecord(controller.metadata), 'labels', 'annotations'),
    ...asRecord(template.metadata),
  };
  return { ...controller, metadata, spec: template.spec };
}

function isPodTemplate(value: JsonRecord): boolean {
  const containers = asArray(at(value, 'spec', 'containers'));
  return (
    (value.metadata === undefined || isRecord(value.metadata)) &&
    containers.length > 0 &&
    containers.every((container) => asText(at(container, 'name')) && typeof at(container, 'image') === 'string')
  );
}

function templatesIn(value: unknown, path: string): [string, JsonRecord][] {
  if (isRecord(value) && isPodTemplate(value)) return [[path, value]];
  const parts: [string, unknown][] = Array.isArray(value) || isRecord(value) ? Object.entries(value) : [];
  return parts.flatMap(([key, part]) => templatesIn(part, `${path}.${key}`));
}

/** A Pod for each part of a custom workload's spec that has the shape of a Pod template, by that part's path. */
export function podsOf(workload: JsonRecord): Map<string, JsonRecord> {
  const { name, namespace } = identityOf(workload);
  return new Map(
    templatesIn(workload.spec, 'spec').map(([path, { metadata: given, spec }]) => {
      const metadata = {
        ...asRecord(given),
        name: asText(at(given, 'name')) ?? name,
        namespace: asText(at(given, 'namespace')) ?? namespace,
      };
      return [path, { apiVersion: 'v1', kind: 'Pod', metadata, spec }];
    }),
  );
}
