<#
.SYNOPSIS
Installs dotnet-docs and dotnet-docs-eval for the current user.

.PARAMETER From
The folder or URL that holds the archive and SHA256SUMS. By default, this script's folder, or else the release.

.PARAMETER To
Where the programs go. By default, %LOCALAPPDATA%\Programs\dotnet-docs on Windows, and ~/.local/bin elsewhere.
#>
param([string] $From, [string] $To)

# A scope of its own keeps these settings out of a session that pipes the script to Invoke-Expression.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    # The packaging script fills in the next two lines.
    $version = '@VERSION@'
    $downloads = '@DOWNLOADS@'

    # Windows PowerShell 5.1 has no $IsWindows. Windows on Arm runs the x64 build.
    $onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
    if ($onWindows) {
        $target, $extension, $exe = 'x86_64-pc-windows-msvc', 'zip', '.exe'
    } else {
        $processor = (uname -m) -replace 'arm64', 'aarch64'
        $system = if ($IsMacOS) { 'apple-darwin' } else { 'unknown-linux-gnu' }
        $target, $extension, $exe = "$processor-$system", 'tar.gz', ''
    }
    $name = "dotnet-docs-mcp-$version-$target"
    $archive = "$name.$extension"

    if (-not $From) {
        $isBeside = $PSScriptRoot -and (Test-Path -LiteralPath (Join-Path $PSScriptRoot $archive))
        $From = if ($isBeside) { $PSScriptRoot } else { $downloads }
    }
    if (-not $From) { throw "Say where $archive is, with -From FOLDER or -From URL." }
    if (-not $To) {
        $To = if ($onWindows) { Join-Path $env:LOCALAPPDATA 'Programs\dotnet-docs' } else { Join-Path $HOME '.local/bin' }
    }
    $To = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($To).TrimEnd('\', '/')

    $work = [IO.Directory]::CreateDirectory((Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))).FullName
    try {
        foreach ($file in 'SHA256SUMS', $archive) {
            if ($From -match '^https?://') {
                Invoke-WebRequest -UseBasicParsing -Uri "$($From.TrimEnd('/'))/$file" -OutFile (Join-Path $work $file)
            } else {
                Copy-Item -LiteralPath (Join-Path $From $file) -Destination $work
            }
        }
        $download = Join-Path $work $archive
        $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath $download).Hash
        if ((Get-Content -LiteralPath (Join-Path $work 'SHA256SUMS')) -notcontains "$actual  $archive") {
            throw "$archive does not match its checksum, so nothing was installed."
        }
        if ($onWindows) {
            Expand-Archive -LiteralPath $download -DestinationPath $work
        } else {
            tar -xzf $download -C $work
            if ($LASTEXITCODE) { throw "$archive cannot be unpacked." }
        }

        $null = [IO.Directory]::CreateDirectory($To)
        # Under its own name, a POSIX shell's `eval` would hide the second program.
        $programs = @{ 'dotnet-docs' = 'dotnet-docs'; 'eval' = 'dotnet-docs-eval' }
        foreach ($program in $programs.Keys) {
            $file = $programs[$program] + $exe
            $path = Join-Path $To $file
            # Windows can rename a running program, but not replace it. A later run removes what is left.
            if (Test-Path -LiteralPath $path) { Move-Item -LiteralPath $path -Destination "$path.$([Guid]::NewGuid()).old" }
            Copy-Item -LiteralPath (Join-Path (Join-Path $work $name) "$program$exe") -Destination $path
            Get-ChildItem -LiteralPath $To -Filter "$file.*.old" | Remove-Item -Force -ErrorAction SilentlyContinue
        }
    } finally {
        Remove-Item -LiteralPath $work -Recurse -Force
    }

    $installed = & (Join-Path $To "dotnet-docs$exe") --version
    if ($LASTEXITCODE) { throw 'dotnet-docs does not run on this system; build from source with cargo.' }
    "Installed $installed in $To."
    if ($env:PATH.Split([IO.Path]::PathSeparator).TrimEnd('\', '/') -notcontains $To) {
        $quoted = $To -replace "'", "''"
        if ($onWindows) {
            "`n$To is not on your PATH. Run this, and open a new terminal:`n"
            "    [Environment]::SetEnvironmentVariable('Path', '$quoted;' + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')"
        } else {
            "`n$To is not on your PATH. Add this line to $PROFILE, and open a new terminal:`n"
            "    `$env:PATH = '${quoted}:' + `$env:PATH"
        }
    }
    "`nThen connect an assistant, for example:`n`n    dotnet-docs setup vscode"
}
