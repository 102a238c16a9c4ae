// Prints seeded random members of reference assemblies, one JSON object a line.
// Roslyn reads the metadata and writes the C#, so nothing is shared with the server.
//
// Usage: Oracle [--seed N] [--count N] [--protected] FOLDER...

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

int seed = 1, count = 1000;
bool withProtected = false;
var files = new List<string>();
for (int i = 0; i < args.Length; i++)
{
    switch (args[i])
    {
        case "--seed": seed = int.Parse(args[++i]); break;
        case "--count": count = int.Parse(args[++i]); break;
        case "--protected": withProtected = true; break;
        default: files.AddRange(Directory.GetFiles(args[i], "*.dll")); break;
    }
}

var typeName = new SymbolDisplayFormat(
    typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypes,
    genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters,
    miscellaneousOptions: SymbolDisplayMiscellaneousOptions.ExpandNullable
        | SymbolDisplayMiscellaneousOptions.ExpandValueTuple);
var declaration = new SymbolDisplayFormat(
    typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypes,
    genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters
        | SymbolDisplayGenericsOptions.IncludeTypeConstraints,
    memberOptions: SymbolDisplayMemberOptions.IncludeType
        | SymbolDisplayMemberOptions.IncludeRef
        | SymbolDisplayMemberOptions.IncludeParameters
        | SymbolDisplayMemberOptions.IncludeConstantValue,
    extensionMethodStyle: SymbolDisplayExtensionMethodStyle.StaticMethod,
    parameterOptions: SymbolDisplayParameterOptions.IncludeExtensionThis
        | SymbolDisplayParameterOptions.IncludeModifiers
        | SymbolDisplayParameterOptions.IncludeType
        | SymbolDisplayParameterOptions.IncludeName
        | SymbolDisplayParameterOptions.IncludeDefaultValue,
    miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes
        | SymbolDisplayMiscellaneousOptions.EscapeKeywordIdentifiers
        | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier
        | SymbolDisplayMiscellaneousOptions.AllowDefaultLiteral);

var compilation = CSharpCompilation.Create(
    "Oracle", references: files.Select(file => MetadataReference.CreateFromFile(file)));
ISymbol[] members = compilation.SourceModule.ReferencedAssemblySymbols
    .SelectMany(assembly => Members(assembly.GlobalNamespace))
    .OrderBy(member => member.GetDocumentationCommentId(), StringComparer.Ordinal)
    .ToArray();
new Random(seed).Shuffle(members);
Console.Error.WriteLine($"sampling {Math.Min(count, members.Length)} of {members.Length} members");

foreach (ISymbol member in members.Take(count))
{
    INamedTypeSymbol type = member.ContainingType;
    // Roslyn writes IntPtr and UIntPtr as keywords, whatever the format.
    string owner = type.IsNativeIntegerType ? type.Name : type.ToDisplayString(typeName);
    string name = member is IMethodSymbol { MethodKind: MethodKind.Constructor } ? type.Name : member.MetadataName;
    AttributeData? obsolete = member.GetAttributes()
        .FirstOrDefault(attribute => attribute.AttributeClass?.ToDisplayString() == "System.ObsoleteAttribute");
    Console.WriteLine(JsonSerializer.Serialize(new
    {
        doc_id = member.GetDocumentationCommentId(),
        space = type.ContainingNamespace.ToDisplayString(),
        name = $"{owner}.{name}",
        signature = Signature(member),
        obsolete = obsolete is null ? null : obsolete.ConstructorArguments.FirstOrDefault().Value as string ?? "",
        enums = EnumValues(member),
    }));
}

// The values of each enum that a default or a constant in the declaration belongs to.
static Dictionary<string, Dictionary<string, object?>> EnumValues(ISymbol member)
{
    IEnumerable<ITypeSymbol> types = member switch
    {
        IMethodSymbol method => method.Parameters.Where(p => p.HasExplicitDefaultValue).Select(p => p.Type),
        IFieldSymbol { IsConst: true, ContainingType.TypeKind: not TypeKind.Enum } field => [field.Type],
        _ => [],
    };
    return types.Where(type => type.TypeKind == TypeKind.Enum).DistinctBy(type => type.Name).ToDictionary(
        type => type.Name,
        type => type.GetMembers().OfType<IFieldSymbol>().ToDictionary(field => field.Name, field => field.ConstantValue));
}

bool Visible(ISymbol? symbol, bool orProtected) =>
    symbol?.DeclaredAccessibility is Accessibility.Public
    || orProtected && symbol?.DeclaredAccessibility is Accessibility.Protected or Accessibility.ProtectedOrInternal;

// Leaves out what nobody declares or calls by name: accessors, a delegate's methods, implicit
// constructors of value types, finalizers and the compiler's types for extension blocks.
IEnumerable<ISymbol> Members(INamespaceOrTypeSymbol parent) =>
    parent.GetMembers().Where(symbol => Visible(symbol, withProtected)).SelectMany(symbol => symbol switch
    {
        INamedTypeSymbol { TypeKind: TypeKind.Delegate } or INamedTypeSymbol { CanBeReferencedByName: false } => [],
        INamespaceOrTypeSymbol container => Members(container),
        IMethodSymbol { AssociatedSymbol: not null } or IMethodSymbol { MethodKind: MethodKind.Destructor } => [],
        { IsImplicitlyDeclared: true } or IFieldSymbol { Name: "value__" } => [],
        _ => [symbol],
    });

// Roslyn's own display omits the modifiers of interface members and shows internal accessors.
string Signature(ISymbol member)
{
    if (member is IFieldSymbol { ContainingType.TypeKind: TypeKind.Enum } value)
    {
        return FormattableString.Invariant($"{value.Name} = {value.ConstantValue}");
    }
    bool constant = member is IFieldSymbol { IsConst: true };
    // An interface's instance members are abstract or virtual without saying so.
    bool implied = member.ContainingType.TypeKind == TypeKind.Interface && !member.IsStatic;
    (bool Applies, string Text)[] parts =
    [
        (true, member.DeclaredAccessibility == Accessibility.Public ? "public" : "protected"),
        (constant, "const"),
        (member.IsStatic && !constant, "static"),
        (member is IFieldSymbol { IsReadOnly: true } && !constant, "readonly"),
        (member is IFieldSymbol { IsVolatile: true }, "volatile"),
        (member is IFieldSymbol { IsRequired: true } or IPropertySymbol { IsRequired: true }, "required"),
        (member.IsAbstract && !implied, "abstract"),
        (member.IsVirtual && !implied, "virtual"),
        (member.IsSealed, "sealed"),
        (member.IsOverride, "override"),
        (member is IEventSymbol, "event"),
        (true, member.ToDisplayString(declaration)),
    ];
    string text = string.Join(' ', parts.Where(part => part.Applies).Select(part => part.Text));
    return member is IPropertySymbol property
        ? $"{text} {{ {Accessor(property.GetMethod, "get")}{Accessor(property.SetMethod, "set")}}}"
        : text;

    string Accessor(IMethodSymbol? method, string keyword)
    {
        if (method is null || !Visible(method, orProtected: true))
        {
            return "";
        }
        string access = Visible(member, orProtected: false) && !Visible(method, orProtected: false) ? "protected " : "";
        return $"{access}{(method.IsInitOnly ? "init" : keyword)}; ";
    }
}
