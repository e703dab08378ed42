// Adds and deletes entries in a tree of folders and files, then checks that each entry points to its folder.
import org.sosy_lab.sv_benchmarks.Verifier;

public class FolderTree {
    abstract static class Entry {
        Folder folder;
        Entry sibling;

        abstract void check();
    }

    static class File extends Entry {
        @Override void check() {
            assert folder.first != null;
        }
    }

    static class Folder extends Entry {
        Entry first;

        void add(Entry entry) {
            entry.folder = this;
            entry.sibling = first;
            first = entry;
        }

        void deleteFirst() {
            Entry entry = first;
            first = entry.sibling;
            entry.folder = null;
            entry.sibling = null;
        }

        Folder pick() {
            for (Entry e = first; e != null; e = e.sibling) {
                if (e instanceof Folder sub && Verifier.nondetBoolean()) return sub.pick();
            }
            return this;
        }

        @Override void check() {
            for (Entry e = first; e != null; e = e.sibling) {
                assert e.folder == this;
                e.check();
            }
        }
    }

    public static void main(String[] args) {
        Folder root = new Folder();
        while (Verifier.nondetBoolean()) {
            Folder target = root.pick();
            if (target.first == null || Verifier.nondetBoolean()) {
                target.add(Verifier.nondetBoolean() ? new Folder() : new File());
            } else {
                target.deleteFirst();
            }
        }
        root.check();
    }
}
