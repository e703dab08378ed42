// Shunts runs of wagons from a train onto sidings, couples them all back, and checks that the caboose is still last.
import org.sosy_lab.sv_benchmarks.Verifier;

public class RailSidings {
    enum Type { ENGINE, WAGON, CABOOSE }

    static class Car {
        final Type type;
        Car behind;

        Car(Type type, Car behind) {
            this.type = type;
            this.behind = behind;
        }
    }

    static class Siding {
        Car front;
        Car rear;
        Siding next;
    }

    private final Car engine = new Car(Type.ENGINE, new Car(Type.CABOOSE, null));
    private Siding sidings;

    void shunt() {
        if (engine.behind.type == Type.CABOOSE) return;
        Siding siding = new Siding();
        siding.front = engine.behind;
        Car rear = siding.front;
        while (rear.behind.type == Type.WAGON && Verifier.nondetBoolean()) {
            rear = rear.behind;
        }
        engine.behind = rear.behind;
        rear.behind = null;
        siding.rear = rear;
        siding.next = sidings;
        sidings = siding;
    }

    public static void main(String[] args) {
        RailSidings yard = new RailSidings();
        Car engine = yard.engine;
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) engine.behind = new Car(Type.WAGON, engine.behind);
            else yard.shunt();
        }
        for (Siding s = yard.sidings; s != null; s = s.next) {
            assert s.rear.behind == null;
            s.rear.behind = engine.behind;
            engine.behind = s.front;
        }
        Car car = engine.behind;
        while (car.type == Type.WAGON) {
            car = car.behind;
        }
        assert car.type == Type.CABOOSE && car.behind == null;
    }
}
