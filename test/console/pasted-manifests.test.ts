import { expect, test } from 'vitest';
import { objectsIn } from '../../src/console/screens/policy-cache/pasted-manifests.js';

test.each([
  ['```yaml\nkind: Pod\n```', 'at line 1, a Markdown fence (```) is not YAML.'],
  ['apiVersion:\u00a0v1\nkind: Pod', 'at line 1, a no-break space stands where YAML needs a plain one.'],
  ['metadata:\n\tname: a', 'at line 2, YAML is indented with spaces, and this line has a tab.'],
  ['kind: a: b', 'Nested mappings are not allowed in compact mappings at line 1, column 7.'],
])('the paste %j is refused with its cause', (text, why) => {
  expect(() => objectsIn(text)).toThrow(`The manifest is not valid: ${why}`);
});
