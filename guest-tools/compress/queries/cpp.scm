(using_declaration) @import
(template_declaration) @wrapper
(lambda_expression body: (_) @hidden)
(function_definition declarator: (_) @name (field_initializer_list) @body) @definition
[
  (class_specifier name: (_) @name body: (_) @members)
  (namespace_definition name: (_)? @name body: (_) @scope)
  (alias_declaration name: (_) @name)
  (concept_definition name: (_) @name)
] @definition
(field_declaration_list (access_specifier) @definition)
