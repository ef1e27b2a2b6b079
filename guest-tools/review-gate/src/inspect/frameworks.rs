//! How each language writes a test, an assertion and a skip. Signs are looked for in code that has
//! lost its comments, strings and spaces, so a space separates one sign from the next.

use workflow::paths::{self, kinds};
use workflow::text::before;
use workflow::text::lists::{contains_any, ends_with_any, listed, starts_with_any};

pub struct Framework {
    /// Captures each function or group as `@unit` with its `@name` and `@body`, and `@attribute`,
    /// `@comment`, `@string`.
    pub query: &'static str,
    /// Whether a unit is a test, from its name and all that stands before its body.
    pub is_test: fn(name: &str, head: &str) -> bool,
    pub asserts: &'static str,
    pub skips_in_head: &'static str,
    pub skips_in_body: &'static str,
    pub focuses: &'static str,
}

/// Signs of an assertion in any language, in lower case.
pub const ASSERTS: &str = "assert expect should verify check";
/// Assertions that can't fail, in lower case.
pub const HOLLOW: &str = "asserttrue assert1==1 assert(true) assert!(true) assert.ok(true) \
                          assert.ok(1) assert.true(t,true) assert.equal(1,1) assert_eq!(1,1) \
                          assertequal(1,1) assertequals(1,1) expect(true) expect(1).tobe(1)";

/// Code that keeps a failing assertion from failing its test.
pub const SWALLOWS: &str = "exceptAssertionError suppress(AssertionError except:pass \
                            exceptException:pass catch{} catch(e){} catch(_){} catch(err){} \
                            catch(error){} catch(AssertionError ||true )orTrue";

const JAVASCRIPT: Framework = Framework {
    query: r#"
        (call_expression
            function: (_) @callee
            arguments: (arguments . (_) @name [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
            (#match? @callee "^([xf]?(it|test|describe|context|suite|specify)([.(`]|$)|(t|Deno)\\.test)")) @unit
        (function_declaration name: (_) @name body: (_) @body) @unit
        (variable_declarator name: (identifier) @name value: (arrow_function body: (_) @body)) @unit
        (comment) @comment
        (string_fragment) @string"#,
    is_test: |_, head| {
        let mut parts = before(head, ['(', '`', '=']).split('.');
        let first = parts.next().unwrap_or_default();
        listed("it xit fit test xtest specify t Deno", first)
            && !parts.any(|it| listed("describe step", it) || starts_with_any(it, "before after"))
    },
    asserts: "t.is( t.not( t.true( t.false( t.ok( equal( t.throws t.snapshot( thrownew",
    skips_in_head: ".skip .todo .fixme .failing .fails .runIf xit( xtest( xdescribe( xcontext( \
                    skip:true skip:\" skip:' todo:true todo:\" todo:' {skip}",
    skips_in_body: "this.skip( (t.skip( {t.skip( ;t.skip( )t.skip( test.skip() test.skip(true \
                    test.fixme() ctx.skip(",
    focuses: ".only fit( fdescribe( only:true",
};

const PYTHON: Framework = Framework {
    query: "
        (function_definition name: (_) @name body: (_) @body) @unit
        (class_definition name: (_) @name body: (_) @body) @unit
        (decorator) @attribute
        (comment) @comment
        (string_content) @string",
    is_test: |name, head| name.starts_with("test") && head.contains("def"),
    asserts: "raises( warns( .fail(",
    skips_in_head: "mark.skip mark.xfail unittest.skip @skip expectedFailure",
    skips_in_body: "pytest.skip( pytest.xfail( skipTest( SkipTest =pytest.mark.skip \
                    =[pytest.mark.skip __test__=False",
    focuses: "mark.only",
};

const RUST: Framework = Framework {
    query: "
        (function_item name: (_) @name body: (_) @body) @unit
        (mod_item name: (_) @name body: (_) @body) @unit
        (attribute_item) @attribute
        [(line_comment) (block_comment)] @comment
        (string_content) @string",
    is_test: |_, head| contains_any(head, "[test] ::test] ::test( [rstest [test_case"),
    asserts: "panic .unwrap() .unwrap_err() ?;",
    skips_in_head: "#[ignore ,ignore cfg(any()) cfg(false) cfg(not(test))",
    skips_in_body: "",
    focuses: "",
};

const GO: Framework = Framework {
    query: "
        (function_declaration name: (_) @name body: (_) @body) @unit
        (method_declaration name: (_) @name body: (_) @body) @unit
        (comment) @comment
        [(interpreted_string_literal_content) (raw_string_literal_content)] @string",
    is_test: |name, _| (name.starts_with("Test") && name != "TestMain") || name.starts_with("Fuzz"),
    asserts: "t.error .fatal t.fail require. equal(",
    skips_in_head: "",
    skips_in_body: "t.Skip( .Skipf( .SkipNow( T().Skip(",
    focuses: "",
};

const JAVA: Framework = Framework {
    query: "
        (method_declaration name: (_) @name body: (_) @body) @unit
        (class_declaration name: (_) @name body: (_) @body) @unit
        [(line_comment) (block_comment)] @comment
        (string_fragment) @string",
    is_test: |name, head| {
        let mut annotations = head.split('@').skip(1);
        let is_marked = annotations.any(|it| before(it, ['(']).contains("Test"));
        head.contains("void")
            && (is_marked || (name.starts_with("test") && head.starts_with("public")))
    },
    asserts: "fail(",
    skips_in_head: "@Disabled .Disabled @Ignore enabled=false",
    skips_in_body: "assumeTrue(false assumeFalse(true",
    focuses: "",
};

/// The grammar and framework of a file in which a test runner would look.
pub fn of(path: &str) -> Option<(&'static str, &'static Framework)> {
    let (language, name) = (kinds::language(path)?, paths::file_name(path));
    let framework = match language {
        "javascript" | "typescript" | "tsx" if kinds::is_test(path) => &JAVASCRIPT,
        "python" if name.starts_with("test") || ends_with_any(name, "_test.py _tests.py") => {
            &PYTHON
        }
        "rust" => &RUST,
        "go" if name.ends_with("_test.go") => &GO,
        "java" if kinds::is_test(path) => &JAVA,
        _ => return None,
    };
    Some((language, framework))
}
