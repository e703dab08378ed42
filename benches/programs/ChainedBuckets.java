// Puts and removes keys in a hash table of four chained buckets, then drains it and checks that each entry is live.
import org.sosy_lab.sv_benchmarks.Verifier;

public class ChainedBuckets {
    static class Entry {
        final int key;
        boolean live = true;
        Entry next;

        Entry(int key, Entry next) {
            this.key = key;
            this.next = next;
        }
    }

    private final Entry[] buckets = new Entry[4];

    void put(int key) {
        int index = key & 3;
        for (Entry e = buckets[index]; e != null; e = e.next) {
            if (e.key == key) return;
        }
        buckets[index] = new Entry(key, buckets[index]);
    }

    void remove(int key) {
        int index = key & 3;
        Entry before = null;
        for (Entry e = buckets[index]; e != null; e = e.next) {
            if (e.key == key) {
                if (before == null) buckets[index] = e.next;
                else before.next = e.next;
                e.live = false;
                return;
            }
            before = e;
        }
    }

    public static void main(String[] args) {
        ChainedBuckets table = new ChainedBuckets();
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) table.put(Verifier.nondetInt());
            else table.remove(Verifier.nondetInt());
        }
        for (Entry first : table.buckets) {
            for (Entry e = first; e != null; e = e.next) {
                assert e.live;
                e.live = false;
            }
        }
    }
}
