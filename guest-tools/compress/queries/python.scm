(comment) @comment
[(import_statement) (import_from_statement) (future_import_statement)] @import
(decorated_definition) @wrapper
(for_statement) @hidden
(if_statement condition: (comparison_operator . (identifier) @_name "==") consequence: (_) @hidden (#eq? @_name "__name__"))
[
  (function_definition name: (_) @name body: (_) @body)
  (class_definition name: (_) @name body: (_) @members)
  (type_alias_statement . (type) @name)
] @definition
(assignment left: [(identifier) (pattern_list) (tuple_pattern)] @name right: (_)? @value) @definition

(assignment left: (identifier) @_all right: (_ (string (string_content) @export)) (#eq? @_all "__all__"))
