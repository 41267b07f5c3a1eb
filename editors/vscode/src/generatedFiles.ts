/** Read-only text, served as files: VS Code reopens those after a reload, and drops virtual documents. */
import * as vscode from "vscode";

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}

export class GeneratedFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;
  /** VS Code reads a file again only if this has grown. */
  private mtime = Date.now();

  constructor(
    private readonly scheme: string,
    private readonly textOf: (uri: vscode.Uri) => Promise<string>,
  ) {}

  register(): vscode.Disposable {
    const options = { isReadonly: true, isCaseSensitive: true };
    return vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerFileSystemProvider(this.scheme, this, options),
    );
  }

  outdate(uri: vscode.Uri): void {
    this.mtime += 1;
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  stat(): vscode.FileStat {
    return { type: vscode.FileType.File, ctime: 0, mtime: this.mtime, size: 0 };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from(await this.textOf(uri));
  }

  readDirectory(): [] {
    return [];
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }
}
