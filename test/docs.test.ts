import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CODES } from '../src/controllers/findings/codes.js';
import { pages } from './support/docs.js';

const read = (page) => readFileSync(page, 'utf8');
const found = (page, pattern) => [...read(page).matchAll(pattern)].map(([, text]) => text);
const anchorsOf = (page) =>
  found(page, /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.for([...pages, 'CHANGELOG.md'])('each link in %s leads somewhere', (page) => {
  const broken = found(page, /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect(pages.filter((page) => page !== 'README.md' && !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('the files that the docs name exist', () => {
  const paths = [
    ...pages.flatMap((page) => found(page, /`((?:src|test|docs)\/[^`*]*)`/g)),
    ...found('docs/reference/architecture.md', /`(\w+\/[^`*]*(?:\.ts|\/))`/g).map((path) => `src/${path}`),
  ];
  expect(paths.length).toBeGreaterThan(40);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

test('each code of a finding is in the reference', () => {
  const page = read('docs/reference/findings.md');
  // A row may give several codes as `webhook-certificate-expired`, `-expiring`.
  const isListed = (code) =>
    page.includes(`\`${code.replace(/^\w+-controller/, 'COMPONENT')}\``) ||
    new RegExp(`\`${code.replace(/-\w+$/, '')}-\\w+\`[^|]*\`${/-\w+$/.exec(code)[0]}\``).test(page);
  expect(Object.keys(CODES).filter((code) => !isListed(code))).toEqual([]);
});
