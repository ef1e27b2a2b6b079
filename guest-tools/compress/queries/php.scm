(comment) @comment
[(namespace_use_declaration) (require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
(anonymous_function body: (_) @hidden)
[
  (namespace_definition name: (_)? @name body: (_)? @scope)
  (function_definition name: (_) @name body: (_) @body)
  (method_declaration name: (_) @name body: (_)? @body)
  (class_declaration name: (_) @name body: (_) @members)
  (interface_declaration name: (_) @name body: (_) @members)
  (trait_declaration name: (_) @name body: (_) @members)
  (enum_declaration name: (_) @name body: (_) @members)
  (enum_case name: (_) @name)
  (use_declaration . (_) @name)
  (property_declaration (property_element name: (_) @name) @value .)
  (const_declaration (const_element . (name) @name) @value .)
] @definition
