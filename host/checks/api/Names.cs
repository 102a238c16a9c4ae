// Draws seeded names for projects, and has Roslyn say whether each compiles there. Prints one JSON object a line.
//
// Usage: Names COMPILATIONS.json SEED COUNT
//
// The way that a name was drawn decides nothing. `Type.Member` compiles if, for some type of that name,
// `nameof(global::Namespace.Type.Member)` has no error, or an imported extension of that name applies to the type.
// So a name needs no `using`, and every name must be spelled exactly.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

// Draws in a row that give no new name, after which a kind of name counts as used up.
const int Patience = 400;
const int NamesWithoutProof = 40;

var json = new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };
Input[] inputs = JsonSerializer.Deserialize<Input[]>(File.ReadAllText(args[0]), json)!;
var random = new Random(int.Parse(args[1]));
int half = int.Parse(args[2]) / 2;
Project[] projects = inputs.Select(input => new Project(input)).ToArray();
Project[] provable = projects.Where(project => project.Input.IsProvable).ToArray();
var drawn = new HashSet<(Project, string)>();

// The last kind of each half makes up for those with too few names.
int real = Emit("own or referenced project", true, half / 10, provable, p => FromAssemblies(p, p.OfProjects));
real += Emit("package or file", true, half * 3 / 10, provable, p => FromAssemblies(p, p.OfPackages));
real += Emit("inherited member", true, half / 10, provable, Inherited);
real += Emit("extension of a package", true, half / 20, provable, p => Extension(p, p.OfPackages));
real += Emit("extension of a framework", true, half / 10, provable, p => Extension(p, p.OfFrameworks));
Emit("framework", true, half - real, provable, p => FromFramework(p));

int absent = Emit("another project", false, half / 10, provable, p => Foreign(p, other => other.OfProjects));
absent += Emit("another project's package", false, half / 5, provable, p => Foreign(p, other => other.OfPackages));
absent += Emit("another version or asset", false, half * 3 / 20, provable, OtherVersion);
absent += Emit("another project's extension", false, half / 20, provable, _ => ForeignExtension());
absent += Emit("another framework", false, half / 5, provable, _ => FromFramework(Pick(provable)!));
absent += Emit("not public", false, half / 40, provable, p => NonPublic(p.OfPackages));
Emit("near miss", false, half - absent, provable, NearMiss);

// These are beside the count.
Project[] others = projects.Except(provable).ToArray();
Emit("unprovable project", true, NamesWithoutProof, others, p => FromAssemblies(p, [.. p.OfPackages, .. p.OfProjects]));
Emit("internal", true, NamesWithoutProof, provable, p => NonPublic(p.OfProjects));

// Prints up to `wanted` new names on which the compiler's verdict is `compiles`, and returns how many.
int Emit(string kind, bool compiles, int wanted, Project[] among, Func<Project, string?> draw)
{
    int count = 0;
    for (int failures = 0; count < wanted && failures < Patience; failures++)
    {
        Project project = Pick(among)!;
        if (draw(project) is not string name || drawn.Contains((project, name)) || project.Compiles(name) != compiles)
        {
            continue;
        }
        drawn.Add((project, name));
        int compilation = Array.IndexOf(projects, project);
        Console.WriteLine(JsonSerializer.Serialize(new { compilation, name, kind, compiles }));
        count++;
        failures = 0;
    }
    return count;
}

T? Pick<T>(IReadOnlyList<T> items) where T : class => items.Count == 0 ? null : items[random.Next(items.Count)];

// Each assembly is as likely as any other, so that small ones are not drowned out.
INamedTypeSymbol? PickType(Project project, IAssemblySymbol[] assemblies) =>
    Pick(assemblies) is { } assembly ? Pick(project.PublicTypes[assembly].ToArray()) : null;

string? FromAssemblies(Project project, IAssemblySymbol[] assemblies) => TypeOrMember(PickType(project, assemblies));

string? FromFramework(Project project) => TypeOrMember(Pick(project.FrameworkTypes));

string? TypeOrMember(INamedTypeSymbol? type)
{
    if (type is null)
    {
        return null;
    }
    ISymbol? member = random.Next(4) == 0 ? null : Pick(Project.PublicMembers(type));
    return Spell(type, member?.Name);
}

// With or without the namespace, and with or without type parameters.
string Spell(INamedTypeSymbol type, string? member)
{
    var format = new SymbolDisplayFormat(
        typeQualificationStyle: random.Next(2) == 0
            ? SymbolDisplayTypeQualificationStyle.NameAndContainingTypes
            : SymbolDisplayTypeQualificationStyle.NameAndContainingTypesAndNamespaces,
        genericsOptions: random.Next(2) == 0
            ? SymbolDisplayGenericsOptions.None
            : SymbolDisplayGenericsOptions.IncludeTypeParameters,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.ExpandNullable
            | SymbolDisplayMiscellaneousOptions.ExpandValueTuple);
    string name = type.OriginalDefinition.ToDisplayString(format);
    return member is null ? name : $"{name}.{member}";
}

string? Inherited(Project project)
{
    INamedTypeSymbol? type = random.Next(2) == 0 ? Pick(project.FrameworkTypes) : PickType(project, project.OfPackages);
    // What every type has from Object would be most of them, so it is drawn less often.
    bool wantsObject = random.Next(10) == 0;
    INamedTypeSymbol[] ancestors = type is null ? [] : Project.Ancestors(type)
        .Where(ancestor => wantsObject || ancestor.SpecialType != SpecialType.System_Object)
        .ToArray();
    return Pick(ancestors) is { } from && Pick(Project.PublicMembers(from)) is { } member ? Spell(type!, member.Name) : null;
}

// An extension by its own name, on the type that it extends, or on one that derives from that.
string? Extension(Project project, IAssemblySymbol[] assemblies)
{
    var extensions = project.Extensions.Where(each => assemblies.Contains(each.Container.ContainingAssembly)).ToArray();
    if (Pick(extensions) is not { Receiver: INamedTypeSymbol receiver } extension)
    {
        return null;
    }
    INamedTypeSymbol? derived = Pick(project.Deriving[receiver.OriginalDefinition].ToArray());
    return random.Next(5) switch
    {
        0 => extension.Name,
        1 or 2 when derived is not null => Spell(derived, extension.Name),
        _ => Spell(receiver, extension.Name),
    };
}

string? ForeignExtension()
{
    Project other = Pick(provable)!;
    return Extension(other, random.Next(2) == 0 ? other.OfPackages : other.OfFrameworks);
}

// Mostly from the same solution, where the server has it indexed for another project.
string? Foreign(Project project, Func<Project, IAssemblySymbol[]> assemblies)
{
    bool isNear = random.Next(4) != 0;
    Project other = Pick(provable.Where(each => !isNear || each.Input.Solution == project.Input.Solution).ToArray())!;
    return FromAssemblies(other, assemblies(other));
}

string? OtherVersion(Project project)
{
    Project other = Pick(provable)!;
    var names = project.OfPackages.Concat(project.OfProjects).Select(assembly => assembly.Name).ToHashSet();
    return FromAssemblies(other, other.OfPackages.Concat(other.OfProjects).Where(each => names.Contains(each.Name)).ToArray());
}

string? NonPublic(IAssemblySymbol[] assemblies)
{
    if (Pick(assemblies) is not { } assembly || Pick(Project.Types(assembly.GlobalNamespace).ToArray()) is not { } type)
    {
        return null;
    }
    ISymbol? member = Pick(type.GetMembers().Where(each => each.CanBeReferencedByName).ToArray());
    bool isPublic = Project.IsPublic(type) && member?.DeclaredAccessibility != Accessibility.Internal;
    return isPublic ? null : Spell(type, member?.Name);
}

// The mistakes of someone who half remembers a name.
string? NearMiss(Project project)
{
    INamedTypeSymbol? type = random.Next(3) == 0 ? PickType(project, project.OfPackages) : Pick(project.FrameworkTypes);
    if (TypeOrMember(type) is not string name || name.EndsWith('>'))
    {
        return null;
    }
    string owner = name[..(name.LastIndexOf('.') + 1)];
    string last = name[owner.Length..];
    INamedTypeSymbol? neighbour = Pick(project.PublicTypes[type!.ContainingAssembly].ToArray());
    string? mistaken = random.Next(6) switch
    {
        0 => last.EndsWith("Async") ? last[..^"Async".Length] : last + "Async",
        1 => last.EndsWith('s') ? last[..^1] : last + "s",
        2 => "Try" + last,
        3 when last.Length > 3 => last.Remove(random.Next(1, last.Length), 1),
        4 => Regex.Replace(last, "^(.+?)([A-Z][a-z]+)$", "$2$1"),
        _ => Pick(Project.PublicMembers(neighbour!))?.Name,
    };
    return mistaken is not null && SyntaxFacts.IsValidIdentifier(mistaken) ? owner + mistaken : null;
}

record Input(
    string Solution, string Project, string Assembly, string[] Symbols, string[] Sources, string[] References, bool IsProvable);

record ExtensionMember(string Name, ITypeSymbol Receiver, INamedTypeSymbol Container);

// One project's own source, compiled against the references that MSBuild resolved.
class Project
{
    static readonly Dictionary<string, MetadataReference> Files = [];

    readonly CSharpCompilation compilation;
    readonly CSharpParseOptions options;
    readonly ILookup<string, INamedTypeSymbol> typesByName;
    readonly ILookup<string, ExtensionMember> extensionsByName;
    readonly HashSet<string> namespaceNames;
    // Null until it is needed, since it reads every member of every type.
    ILookup<string, INamedTypeSymbol>? ownersByMember;

    public Input Input { get; }
    public IAssemblySymbol[] OfFrameworks { get; }
    public IAssemblySymbol[] OfPackages { get; }
    public IAssemblySymbol[] OfProjects { get; }
    public INamedTypeSymbol[] FrameworkTypes { get; }
    public ILookup<ISymbol?, INamedTypeSymbol> PublicTypes { get; }
    public ILookup<ISymbol?, INamedTypeSymbol> Deriving { get; }
    public ExtensionMember[] Extensions { get; }

    public Project(Input input)
    {
        Input = input;
        options = new CSharpParseOptions(LanguageVersion.CSharp14, preprocessorSymbols: input.Symbols)
            .WithFeatures([new("FileBasedProgram", "true")]);
        var sources = input.Sources.Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options)).ToArray();
        bool isProgram = sources.Any(tree => tree.GetRoot().ChildNodes().OfType<GlobalStatementSyntax>().Any());
        var output = new CSharpCompilationOptions(isProgram ? OutputKind.ConsoleApplication : OutputKind.DynamicallyLinkedLibrary);
        compilation = CSharpCompilation.Create(input.Assembly, sources, input.References.Select(Open), output);
        if (compilation.GetDiagnostics().FirstOrDefault(each => each.Severity == DiagnosticSeverity.Error) is { } error)
        {
            throw new InvalidDataException($"{input.Project} does not compile against its recorded references: {error}");
        }

        var paths = input.References.ToLookup(path =>
            Regex.IsMatch(path, @"(?i)\.(App|Library)\.Ref/") ? "framework"
            : Regex.IsMatch(path, "/lib/[^/]+$|/packages/") ? "package"
            : "project");
        OfFrameworks = Assemblies(paths["framework"]);
        OfPackages = Assemblies(paths["package"]);
        OfProjects = [compilation.Assembly, .. Assemblies(paths["project"])];

        INamedTypeSymbol[] types = [.. OfFrameworks.Concat(OfPackages).Concat(OfProjects).SelectMany(each => Types(each.GlobalNamespace))];
        INamedTypeSymbol[] publicTypes = [.. types.Where(IsPublic)];
        var comparer = SymbolEqualityComparer.Default;
        typesByName = types.ToLookup(type => type.Name);
        namespaceNames = [.. types.SelectMany(type => type.ContainingNamespace.ToDisplayString().Split('.'))];
        PublicTypes = publicTypes.ToLookup(type => type.ContainingAssembly, comparer);
        FrameworkTypes = [.. OfFrameworks.SelectMany(assembly => PublicTypes[assembly])];
        Deriving = publicTypes
            .SelectMany(type => Ancestors(type).Concat(type.AllInterfaces), (type, ancestor) => (type, ancestor))
            .ToLookup(pair => pair.ancestor.OriginalDefinition, pair => pair.type, comparer);
        Extensions = [.. publicTypes.Where(type => type.IsStatic).SelectMany(ExtensionsIn)];
        extensionsByName = Extensions.ToLookup(extension => extension.Name);
    }

    // Null where the name can be read either way, which makes it unfit for the sample.
    public bool? Compiles(string written)
    {
        string name = Regex.Replace(written, "<[^>]*>", "");
        string[] parts = name.Split('.');
        string last = parts[^1];
        INamedTypeSymbol[] owners = parts.Length > 1
            ? TypesNamed(string.Join('.', parts[..^1]))
            : [.. OwnersOf(last)];
        // Written type parameters leave out the types with another number of them.
        bool Fits(INamedTypeSymbol type) => name == written
            || type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat).Count(c => c is '<' or ',') == written.Count(c => c is '<' or ',');
        INamedTypeSymbol[] fitting = [.. owners.Where(Fits)];
        if (TypesNamed(name).Where(Fits).Any(type => Binds(Unbound(type)))
            || fitting.Any(type => Binds($"{Unbound(type)}.@{last}"))
            || fitting.Any(type => IsExtended(type, last)))
        {
            return true;
        }
        bool isNamespace = namespaceNames.Contains(last) && owners.Length == 0;
        bool isAttribute = TypesNamed(name + "Attribute").Length > 0;
        bool isConstructor = parts.Length > 1 && parts[^2] == last;
        bool isProtected = owners.SelectMany(type => Ancestors(type).Prepend(type)).SelectMany(type => type.GetMembers(last))
            .Any(member => member.DeclaredAccessibility is Accessibility.Protected or Accessibility.ProtectedOrInternal);
        // Whether `IEnumerable<T>.Sum` compiles depends on T.
        bool dependsOnArguments = owners.Any(type => type.IsGenericType) && extensionsByName.Contains(last);
        return isNamespace || isAttribute || isConstructor || isProtected || dependsOnArguments ? null : false;
    }

    public static IEnumerable<INamedTypeSymbol> Types(INamespaceOrTypeSymbol parent)
    {
        var spaces = (parent as INamespaceSymbol)?.GetNamespaceMembers() ?? [];
        var types = parent.GetTypeMembers().Where(type => type.CanBeReferencedByName);
        // Roslyn lists metadata in no fixed order.
        return spaces.OrderBy(space => space.Name, StringComparer.Ordinal).SelectMany(Types).Concat(
            types.OrderBy(type => type.MetadataName, StringComparer.Ordinal).SelectMany(type => Types(type).Prepend(type)));
    }

    public static bool IsPublic(INamedTypeSymbol type) =>
        type.DeclaredAccessibility == Accessibility.Public && (type.ContainingType is null || IsPublic(type.ContainingType));

    public static ISymbol[] PublicMembers(INamedTypeSymbol type) => type.GetMembers()
        .Where(member => member is { DeclaredAccessibility: Accessibility.Public, CanBeReferencedByName: true, Name: not "value__" })
        // An extension property's accessors are plain methods in metadata, which nobody calls by name.
        .Where(member => !member.Name.StartsWith("get_") && !member.Name.StartsWith("set_"))
        .OrderBy(member => member.Name, StringComparer.Ordinal)
        .ToArray();

    // The types whose members this one has.
    public static IEnumerable<INamedTypeSymbol> Ancestors(INamedTypeSymbol type) =>
        type.TypeKind == TypeKind.Interface ? type.AllInterfaces
        : type.BaseType is { } parent ? Ancestors(parent).Prepend(parent)
        : [];

    static IEnumerable<ExtensionMember> ExtensionsIn(INamedTypeSymbol container)
    {
        var methods = PublicMembers(container).OfType<IMethodSymbol>().Where(method => method.IsExtensionMethod)
            .Select(method => new ExtensionMember(method.Name, method.Parameters[0].Type, container));
        var blocks = container.GetTypeMembers().Where(block => block.IsExtension).SelectMany(
            PublicMembers, (block, member) => new ExtensionMember(member.Name, block.ExtensionParameter!.Type, container));
        return methods.Concat(blocks);
    }

    static MetadataReference Open(string path) =>
        Files.TryGetValue(path, out var file) ? file : Files[path] = MetadataReference.CreateFromFile(path);

    // `global::System.Collections.Generic.Dictionary<,>`
    static string Unbound(INamedTypeSymbol type)
    {
        string parent = type.ContainingType is { } outer ? Unbound(outer) + "."
            : type.ContainingNamespace.IsGlobalNamespace ? "global::"
            : type.ContainingNamespace.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat) + ".";
        string arity = type.Arity == 0 ? "" : $"<{new string(',', type.Arity - 1)}>";
        return $"{parent}@{type.Name}{arity}";
    }

    IAssemblySymbol[] Assemblies(IEnumerable<string> paths) =>
        [.. paths.Select(path => compilation.GetAssemblyOrModuleSymbol(Open(path))).OfType<IAssemblySymbol>()];

    INamedTypeSymbol[] TypesNamed(string name) => typesByName[name[(name.LastIndexOf('.') + 1)..]]
        .Where(type => Regex.Replace(Unbound(type).Replace("global::", "."), "[@<,>]", "").EndsWith("." + name, StringComparison.Ordinal))
        .ToArray();

    IEnumerable<INamedTypeSymbol> OwnersOf(string member)
    {
        ownersByMember ??= PublicTypes.SelectMany(types => types)
            .SelectMany(type => type.MemberNames, (type, name) => (type, name))
            .ToLookup(pair => pair.name, pair => pair.type);
        return ownersByMember[member].Concat(extensionsByName[member].Select(each => each.Receiver).OfType<INamedTypeSymbol>());
    }

    bool Binds(string expression)
    {
        SemanticModel model = Probe($"class Probe {{ const string Name = nameof({expression}); }}");
        // An obsolete or experimental API exists: CS0619 and the ids that libraries choose say nothing against it.
        return !model.GetDiagnostics().Any(each =>
            each.Severity == DiagnosticSeverity.Error && each.Id.StartsWith("CS") && each.Id != "CS0619");
    }

    // `nameof` refuses extension methods, so this asks what the compiler would find after the dot.
    bool IsExtended(INamedTypeSymbol type, string name)
    {
        var containers = extensionsByName[name].Select(each => Unbound(each.Container)).Distinct().ToArray();
        if (containers.Length == 0)
        {
            return false;
        }
        string code = string.Concat(containers.Select(container => $"using static {container};")) + "class Probe { }";
        SemanticModel model = Probe(code);
        return model.LookupSymbols(code.Length - 2, type, name, includeReducedExtensionMethods: true).Length > 0;
    }

    SemanticModel Probe(string code)
    {
        SyntaxTree tree = CSharpSyntaxTree.ParseText(code, options);
        return compilation.AddSyntaxTrees(tree).GetSemanticModel(tree);
    }
}
