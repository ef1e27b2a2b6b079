(comment) @comment
(program (call method: (identifier) @_method) @import (#any-of? @_method "require" "require_relative" "load"))
[
  (method name: (_) @name body: (_)? @body)
  (singleton_method name: (_) @name body: (_)? @body)
  (class name: (_) @name body: (_)? @members)
  (singleton_class value: (_) @name body: (_)? @members)
  (module name: (_) @name body: (_)? @scope)
  (assignment left: [(constant) (scope_resolution) (class_variable) (global_variable)] @name right: (_) @value)
  (alias name: (_) @name)
] @definition
(
  (call method: (identifier) @_method arguments: (argument_list . (_) @name) block: (_)? @body) @definition
  (#match? @_method "^(attr_(reader|writer|accessor)|define_method|alias_method|include|extend|scope|has_many|has_one|belongs_to)$")
)
(body_statement (identifier) @definition (#any-of? @definition "private" "protected" "public"))
