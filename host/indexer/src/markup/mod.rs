//! Rewrites what site generators add to Markdown, so that every page reaches the renderer in one dialect.
//!
//! ```text
//! docsy        The bare code in Docsy's tabs becomes fenced.
//! myst         MyST's comments go, and its code between colons becomes fenced.
//! commonmark   Indented code becomes fenced, and underlined headings get `#`.
//! fences       Code blocks lose their options, and MyST's fenced directives are carried out.
//! inline       Imports, components, HTML, templates and entities become Markdown or go.
//! layout       Admonitions and tabs become labels, and what was indented under them moves left.
//! ```
//!
//! No file is read here. Each generator's include becomes DocFX's, which the renderer carries out.

mod commonmark;
mod components;
mod docsy;
mod elements;
mod fences;
mod inline;
mod layout;
mod myst;
mod rst;
mod script;
mod sphinx;
mod tag;
mod templates;
mod write;

pub use write::{decode_entities, one_line};

use crate::folder::has_extension;
use crate::generator::Generator;
use index::regex;

/// Most marks mean one thing wherever they occur. A dialect decides on those that could be plain text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Plain,
    /// `[[Page]]` is a link.
    GitHubWiki,
    /// A heading needs no space after its `#`, and a page's title is its file's name.
    AzureWiki,
    /// Every `{% tag %}` is a template's.
    Liquid,
    /// Every `<Name>` is a component.
    Vue,
    /// It has components, imports and expressions, and indentation never makes code.
    Mdx,
    /// A line that starts with `%` is a comment.
    Myst,
    /// reStructuredText.
    Rst,
}

impl Dialect {
    /// `path` is in lower case, and `body` is the file's text after its front matter.
    pub fn of(path: &str, generator: Option<Generator>, body: &str) -> Self {
        if has_extension(path, &["rst"]) {
            return Self::Rst;
        }
        let first_line = body.trim_start().lines().next().unwrap_or_default();
        let opens_with_import = regex!(r#"^import .+ from ['"]"#).is_match(first_line);
        if opens_with_import || has_extension(path, &["mdx"]) {
            return Self::Mdx;
        }
        // Azure DevOps writes a title's own hyphen as `%2D`.
        let looks_like_azure = path.contains("%2d") || body.lines().any(|line| line == "[[_TOC_]]");
        match generator {
            Some(Generator::Docusaurus) => Self::Mdx,
            Some(Generator::VitePress | Generator::VuePress) => Self::Vue,
            Some(Generator::Jekyll | Generator::MkDocs) => Self::Liquid,
            Some(Generator::Sphinx | Generator::Myst) => Self::Myst,
            Some(Generator::AzureWiki) => Self::AzureWiki,
            _ if looks_like_azure => Self::AzureWiki,
            Some(Generator::GitHubWiki) => Self::GitHubWiki,
            _ => Self::Plain,
        }
    }
}

/// A page's body as CommonMark with DocFX's directives.
pub fn normalise(body: &str, dialect: Dialect) -> String {
    let text = match dialect {
        Dialect::Rst => rst::rewrite(body, 0),
        Dialect::Mdx => body.to_owned(),
        Dialect::Myst => {
            let text = fences::from_other_marks(body);
            let text = myst::rewrite(&text);
            commonmark::rewrite(&text, dialect)
        }
        _ => {
            let text = docsy::fence_tabs(body);
            let text = fences::from_other_marks(&text);
            commonmark::rewrite(&text, dialect)
        }
    };
    let text = fences::rewrite(&text, 0);
    let text = inline::rewrite(&text, dialect);
    layout::rewrite(&text, dialect)
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;
    use super::*;
    use proptest::prelude::*;

    /// Compares the lines that are not blank.
    #[track_caller]
    fn check(dialect: Dialect, cases: &[(&str, &str)]) {
        for (body, expected) in cases {
            let text = normalise(body, dialect);
            let lines = text.lines().map(str::trim_end);
            let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
            assert_eq!(lines.join("\n"), *expected, "{body}");
        }
    }

    #[test]
    fn an_authors_text_is_left_alone() {
        let cases = [
            "A List<T> of <placeholder> & a <table> name, {id} or {{ x }}.",
            "Add <PackageReference Include=\"A\" /> and `<b>&amp;</b>`.",
            "```html\n<b>{{< x >}} &amp;</b>\n:::note\n```",
            "- a\n  - b\n    ```sh\n      c\n    ```",
            "#1 is [[1, 2]] and {% if a %}.",
            ":::code source=\"a.cs\":::\n::: moniker range=\"< net-8.0\"",
        ];
        check(Plain, &cases.map(|text| (text, text)));
    }

    #[test]
    fn plain_markdown_and_its_html_are_read() {
        check(
            Plain,
            &[
                ("Run:\n\n    cp *.a *.b\n", "Run:\n```\ncp *.a *.b\n```"),
                ("- Run:\n\n      a\n", "- Run:\n  ```\n  a\n  ```"),
                (
                    "* Set:\n\n    <Group>\n      <On>true</On>\n    </Group>\n",
                    "* Set:\n  ```xml\n  <Group>\n    <On>true</On>\n  </Group>\n  ```",
                ),
                ("Term\n:   One.\n\n    Two.", "Term\n:   One.\nTwo."),
                ("`A` title\n==\n", "# `A` title"),
                ("<h1 align=\"center\">\n  A &amp; B\n</h1>", "# A & B"),
                ("| a<br />b | <code>L&lt;T&gt;</code> |", "| a b | `L<T>` |"),
                ("<ul><li><a href='b'>a</a></li></ul>", "- [a](b)"),
                ("##Tight", "## Tight"),
                ("## A[\u{200b}](#b \"Link\")", "## A<a name=\"b\"></a>"),
            ],
        );
    }

    #[test]
    fn mdx_keeps_its_words_and_code() {
        check(
            Mdx,
            &[
                ("import {\n  A,\n} from 'a';\n\nText.{/* no */}", "Text."),
                (
                    "<Tabs>\n  <TabItem\n    label='C#'>\n    ```cs title=\"A.cs\"\n    a\n      b\n    ```\n  </TabItem>\n</Tabs>",
                    "**Tab: C#**\nA.cs:\n```cs\na\n  b\n```\n*(End of tabs)*",
                ),
                ("import the data first.", "import the data first."),
                ("import A, { B } from 'a';\n\nText.", "Text."),
                ("<Aside type=\"tip\">Do.</Aside>", "**Tip:**\nDo."),
                (":::note[Why]{a='b'}\nSo.\n:::", "**Note:** Why\nSo."),
                ("<Code lang=\"sh\" code={`a > b`} />", "```sh\na > b\n```"),
                ("<Card title=\"A\" href=\"/a\" n={{ b: 1 }} />", "[A](/a)"),
                (
                    "import P from './_p.mdx';\n\n<P />",
                    "[!INCLUDE [](./_p.mdx)]",
                ),
                (
                    "import S from '!!raw-loader!./a.cs';\n\n<CodeBlock language=\"cs\">{S}</CodeBlock>",
                    ":::code source=\"./a.cs\" language=\"cs\":::",
                ),
            ],
        );
    }

    #[test]
    fn each_generators_marks_become_labels_and_includes() {
        check(
            Liquid,
            &[
                (
                    "!!! tip \"A\"\n\n    One.\n\n    Two.",
                    "**Tip:** A\nOne.\nTwo.",
                ),
                (
                    "=== \"A\"\n\n    ```\n    a\n    ```",
                    "**Tab: A**\n```\na\n```",
                ),
                (
                    "```cs\n--8<-- \"a.cs:b\"\n```",
                    ":::code source=\"a.cs\" language=\"cs\" id=\"b\":::",
                ),
                ("/// note | Why\nSo.\n///", "**Note:** Why\nSo."),
                ("/// tab | C#\nA.\n///", "**Tab: C#**\nA."),
                ("A{% comment %}\nDraft.\n{%- endcomment -%}.", "A."),
                ("Write {{</* note */>}}.", "Write {{< note >}}."),
                ("<<< @/a.cs#b{2}", ":::code source=\"@/a.cs\" id=\"b\":::"),
                ("<!--@include: ./a.md-->", "[!INCLUDE [](./a.md)]"),
                ("::: warning Hot\nA.\n:::", "**Warning:** Hot\nA."),
                ("{{< note >}}\nA.\n{{< /note >}}", "**Note:**\nA."),
                ("[a]({{< ref \"b.md\" >}})", "[a](b.md)"),
                (
                    "{% highlight cs %}\n\n    a\n{% endhighlight %}",
                    "```cs\n    a\n```",
                ),
                ("[a]({{ site.baseurl }}/b)\n{: .note }", "[a](/b)"),
                (
                    "```{note}\n:class: x\nSee {doc}`a <b>`.\n```",
                    "**Note:**\nSee [a](b).",
                ),
                (
                    "```eval_rst\n.. warning::\n  Hot.\n```",
                    "**Warning:**\nHot.",
                ),
            ],
        );
    }

    #[test]
    fn an_include_keeps_the_part_that_it_names() {
        for (body, query) in [
            ("<!--@include: a.md#b-->", "name=b"),
            ("<!--@include: a.md{3,}-->", "range=3-"),
            ("<!-- @include: a.md{2-4} -->", "range=2-4"),
            ("<!--@include: a.md#b{,2}-->", "name=b&range=-2"),
            ("--8<-- \"a.md:b\"", "name=b"),
            ("--8<-- \"a.md::2,4:6,9\"", "range=-2,4-6,9-"),
        ] {
            let directive = format!("[!INCLUDE [](a.md?{query})]");
            assert_eq!(normalise(body, Plain).trim(), directive);
        }
    }

    #[test]
    fn docsys_tabs_become_labels_and_code() {
        let page = r#"{{< tabpane >}}
  {{< tab header="Language:" disabled=true />}}
  {{< tab header="C#" lang="csharp" >}}
    #region

    Write("<b>&amp;</b>");
  {{< /tab >}}
  {{% tab header="Other" %}}
  <b>Ask</b>.
  {{% /tab %}}
{{< /tabpane >}}"#;
        let text = normalise(page, Plain);
        let code = "```csharp\n#region\n\nWrite(\"<b>&amp;</b>\");\n```\n";
        assert!(text.contains("**Tab: C#**"), "{text}");
        assert!(text.contains(code), "{text}");
        assert_eq!(text.matches("```").count(), 2, "{text}");
    }

    #[test]
    fn only_myst_has_comments_after_a_percent_sign() {
        let page = "A.\n% B.\nC.";
        for (generator, expected) in [
            (Some(Generator::Sphinx), "A.\nC."),
            (Some(Generator::Myst), "A.\nC."),
            (Some(Generator::Hugo), page),
            (None, page),
        ] {
            check(Dialect::of("a.md", generator, page), &[(page, expected)]);
        }
        check(
            Myst,
            &[(":::{code-block} tex\n% a\n:::", "```tex\n% a\n```")],
        );
    }

    #[test]
    fn wikis_and_restructured_text_are_read() {
        check(GitHubWiki, &[("[[a|Set up]]", "[a](Set-up)")]);
        check(
            AzureWiki,
            &[
                ("[[_TOC_]]\n#A\n![i](a.png =5x)", "# A\n![i](a.png)"),
                ("::: mermaid\nA-->B\n:::", "```mermaid\nA-->B\n```"),
            ],
        );
        check(
            Rst,
            &[
                ("===\nTop\n===\n\nPart\n----\n", "# Top\n## Part"),
                (
                    ".. A comment\n   more\n\nSee `a <b>`_::\n\n  c",
                    "See [a](b):\n```\nc\n```",
                ),
                (".. code-block:: c#\n   :linenos:\n\n   a", "```c#\na\n```"),
            ],
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_mix_of_marks_costs_the_text_before_them(
            marks in prop::collection::vec(
                prop::sample::select(vec![
                    "\n", "\n\n", "    ", "- ", "> ", "```", "`", "{", "}", "\"", "é", "\\", "<a href=b>", "</a>",
                    "<A b={", "/>", "<li>", "{{<", ">}}", ":::", ".. a::", "&lt;", "[[", "]]", "import a",
                ]),
                0..40,
            )
        ) {
            let body = format!("Kept.\n\n{}", marks.concat());
            for dialect in [Plain, GitHubWiki, Mdx, Myst, Rst] {
                prop_assert!(normalise(&body, dialect).starts_with("Kept."));
            }
        }
    }
}
