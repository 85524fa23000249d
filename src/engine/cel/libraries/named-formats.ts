import { type CelFunc, celFunc, CelScalar } from '@bufbuild/cel';
import { fromJson, Opaque, optionalOf } from '../values.js';
import { method } from './method.js';

const { DYN, STRING } = CelScalar;

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const NAME = '[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?';

type Test = (text: string) => boolean;

function shaped(pattern: string, longest: number): Test {
  const regex = new RegExp(`^(?:${pattern})$`);
  return (text) => text.length <= longest && regex.test(text);
}

const isDate = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && new Date(text).toISOString().startsWith(text);

const NAMES: Readonly<Record<string, Test>> = {
  dns1123Label: shaped(LABEL, 63),
  dns1123Subdomain: shaped(`${LABEL}(?:\\.${LABEL})*`, 253),
  dns1035Label: shaped(`(?=[a-z])${LABEL}`, 63),
};

const FORMATS = new Map<string, Test>([
  ...Object.entries(NAMES),
  // A prefix, as in `generateName`, may end with a dash.
  ...Object.entries(NAMES).map(([name, test]): [string, Test] => [
    `${name}Prefix`,
    (text) => test(text.replace(/.-$/s, 'a')),
  ]),
  ['qualifiedName', shaped(`(?:(?=[^/]{1,253}/)${LABEL}(?:\\.${LABEL})*/)?(?=.{1,63}$)${NAME}`, 317)],
  ['labelValue', shaped(`|${NAME}`, 63)],
  ['uri', (text) => text.startsWith('/') || URL.canParse(text)],
  ['uuid', shaped('[\\da-fA-F]{8}(?:-?[\\da-fA-F]{4}){3}-?[\\da-fA-F]{12}', 36)],
  ['byte', (text) => text.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(text)],
  ['date', isDate],
  [
    'datetime',
    (text) =>
      isDate(text.slice(0, 10)) && /^t([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(z|[-+]\d\d:\d\d)$/i.test(text.slice(10)),
  ],
]);

const FORMAT = new Opaque<string>('a format', (name) => name);

/** Kubernetes' `format` library. The complaint that `validate` gives is in kygraph's words. */
export const NAMED_FORMATS: CelFunc[] = [
  ...[...FORMATS.keys()].map((name) => celFunc(`format.${name}`, [], DYN, () => FORMAT.wrap(name))),
  celFunc('format.named', [STRING], DYN, (name) => optionalOf(FORMATS.has(name) ? FORMAT.wrap(name) : undefined)),
  method('validate', DYN, [STRING], (format, text) => {
    const name = FORMAT.unwrap(format);
    return optionalOf(FORMATS.get(name)?.(text) ? undefined : fromJson([`must be a valid ${name}`]));
  }),
];
