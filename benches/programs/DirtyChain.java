// Threads the dirty pages of a list on a second chain, flushes that chain, and checks that every page is clean.
import org.sosy_lab.sv_benchmarks.Verifier;

public class DirtyChain {
    static class Page {
        boolean dirty;
        Page next;
        Page nextDirty;
    }

    private Page pages;
    private Page dirtyPages;

    void load() {
        Page page = new Page();
        page.next = pages;
        pages = page;
    }

    void write(Page page) {
        if (page.dirty) return;
        page.dirty = true;
        page.nextDirty = dirtyPages;
        dirtyPages = page;
    }

    void flushOne() {
        Page page = dirtyPages;
        assert page.dirty;
        dirtyPages = page.nextDirty;
        page.nextDirty = null;
        page.dirty = false;
    }

    public static void main(String[] args) {
        DirtyChain pool = new DirtyChain();
        while (Verifier.nondetBoolean()) {
            pool.load();
        }
        for (Page p = pool.pages; p != null; p = p.next) {
            if (Verifier.nondetBoolean()) pool.write(p);
        }
        while (pool.dirtyPages != null) {
            pool.flushOne();
        }
        for (Page p = pool.pages; p != null; p = p.next) {
            assert !p.dirty && p.nextDirty == null;
        }
    }
}
