(field_definition property: (_) @name value: (_)? @value) @definition
(field_definition property: (_) @name value: (arrow_function body: (_) @body)) @definition
